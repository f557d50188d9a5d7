package dev.sanityeval.authoring.prompt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.re2j.Matcher;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** A commit's tests, without those that need what a stranger could not know. */
final class HiddenTests {
  private static final Pattern IMPORT =
      Pattern.compile("^(import|from|use|export|}? ?from)\\b|\\brequire\\(");

  /** Says why a part of a test file is unfair. */
  interface Judge {
    Optional<String> objection(String code, List<String> quotedTexts);
  }

  private final Map<String, FileData> files = new HashMap<>();
  private final List<String> titles = new ArrayList<>();
  private final List<String> leftOut = new ArrayList<>();
  private final List<String> quotedTexts = new ArrayList<>();
  private final StringBuilder newCode = new StringBuilder();
  private final StringBuilder newText = new StringBuilder();

  private boolean addsData;

  HiddenTests(CommitDiff diff, Judge judge) {
    diff.testsAfter()
        .files()
        .forEach((path, data) -> {
          SourceFile before = SourceFile.of(path, diff.testsBefore());
          SourceFile whole = SourceFile.of(path, diff.testsAfter());
          SourceFile file = withoutUnfairTests(whole, before, judge);
          List<SourceFile.Line> added = file.linesAddedTo(before);
          Optional<String> objection =
              file.syntax() == null
                  ? judge.objection("", added.stream().map(SourceFile.Line::text).toList())
                  : judge.objection(file.codeOf(added), expectations(file, added));
          if (objection.isPresent()) {
            leftOut.add("its change to %s, which needs %s".formatted(path, objection.get()));
            return;
          }
          files.put(path, file.equals(whole) ? data : data.with(file.text().getBytes(ISO_8859_1)));
          addsData |= file.equals(whole) && !added.isEmpty();
          newCode.append(file.codeOf(added)).append('\n');
          added.forEach(line -> newText.append(line.text()).append('\n'));
          quotedTexts.addAll(expectations(file, added));
          for (TestFunction test : changed(file, before)) {
            titles.add(SourceFile.readable(test.title()));
            newCode.append(file.code(), test.start(), test.end()).append('\n');
          }
        });
  }

  private static List<TestFunction> changed(SourceFile file, SourceFile before) {
    Set<String> known =
        TestFunction.allIn(before).stream().map(test -> test.fingerprint(before)).collect(toSet());
    return TestFunction.allIn(file).stream()
        .filter(test -> !known.contains(test.fingerprint(file)))
        .toList();
  }

  /** The quoted texts that a test could compare with, so neither its title nor an import. */
  private static List<String> expectations(SourceFile file, List<SourceFile.Line> lines) {
    return file.quotedTextsOn(
        lines.stream()
            .filter(line ->
                !IMPORT.matcher(line.text()).find()
                    && !line.text().matches("(it|test|describe|t\\.Run)\\b.*[{,]"))
            .toList());
  }

  private SourceFile withoutUnfairTests(SourceFile file, SourceFile before, Judge judge) {
    Syntax syntax = file.syntax();
    if (syntax == null) {
      return file;
    }
    List<SourceFile.Line> added = file.linesAddedTo(before);
    StringBuilder text = new StringBuilder(file.text());
    for (TestFunction test : changed(file, before).reversed()) {
      List<SourceFile.Line> lines =
          added.stream()
              .filter(line -> test.holds(line.end() - 1) || test.holds(line.start()))
              .toList();
      Optional<String> objection = judge.objection(file.codeOf(lines), expectations(file, lines));
      if (objection.isPresent()) {
        leftOut.add(
            "the test %s, which needs %s"
                .formatted(SourceFile.readable(test.title()), objection.get()));
        // A class must not be left without a body.
        text.replace(test.start(), test.end(), syntax.indented() ? "pass" : "");
      }
    }
    return file.text().contentEquals(text)
        ? file
        : withoutUnusedImports(file, SourceFile.of(file.path(), text.toString()), judge);
  }

  /** Takes out the imports that only the removed tests used, where they would break the file. */
  private static SourceFile withoutUnusedImports(SourceFile whole, SourceFile cut, Judge judge) {
    Syntax syntax = requireNonNull(cut.syntax());
    StringBuilder text = new StringBuilder();
    int copied = 0;
    if (syntax.importLine() != null) {
      for (Matcher line = syntax.importLine().matcher(cut.text()); line.find(); ) {
        String use = requireNonNullElse(line.group("alias"), line.group("name")).strip() + ".";
        Pattern used = Pattern.compile("(?<![\\w.])" + Pattern.quote(use));
        if (used.matcher(whole.code()).find() && !used.matcher(cut.code()).find()) {
          text.append(cut.text(), copied, line.start());
          copied = line.end();
        }
      }
    }
    for (SourceFile.Line line : syntax.indented() ? cut.lines() : List.<SourceFile.Line>of()) {
      if (line.text().matches("from \\S+ import \\w+")
          && cut.indentAt(line.start()) == 0
          && judge.objection(line.text(), List.of()).isPresent()) {
        text.append(cut.text(), copied, line.start());
        copied = line.end();
      }
    }
    return SourceFile.of(
        cut.path(), text.append(cut.text(), copied, cut.text().length()).toString());
  }

  FileTree files() {
    return FileTree.of(files);
  }

  /** Of the new and changed tests that stay. */
  List<String> titles() {
    return titles.stream().filter(title -> !title.isBlank()).distinct().toList();
  }

  /** Whether added lines stay in a file from which no test was taken. */
  boolean addsData() {
    return addsData;
  }

  List<String> leftOut() {
    return leftOut;
  }

  /** The code of the new and changed tests that stay, and of their new helpers. */
  String newCode() {
    return newCode.toString();
  }

  /** The added lines that stay, as they are. */
  String newText() {
    return newText.toString();
  }

  List<String> quotedTexts() {
    return quotedTexts;
  }
}
