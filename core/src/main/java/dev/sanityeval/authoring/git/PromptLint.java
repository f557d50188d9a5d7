package dev.sanityeval.authoring.git;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.toolchain.SourceRules;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileTree;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares a prompt with a task's hidden tests and reference. It reads words, not syntax. */
final class PromptLint {
  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w{2,}+");
  private static final Pattern COMMENT = Pattern.compile("(//|#|/?\\*).*");
  private static final Pattern DECLARATION =
      Pattern.compile(
          "(async |export |default |pub |public |static )*+(def|func|function|fn|fun|class|type|interface|struct)\\b[^;]*[{:]"
              + "|public [^=;]*\\{");
  private static final int MIN_QUOTE_LENGTH = 20;
  private static final int MIN_WORDS = 4;

  private final Set<String> newNames;
  private final List<String> fix;

  PromptLint(TaskContent content, SourceRules sources) {
    FileTree reference = content.reference().without(path -> !sources.isCode(Path.of(path)));
    newNames = names(lines(content.hiddenTests()));
    newNames.retainAll(names(lines(reference)));
    lines(content.visible()).flatMap(PromptLint::names).forEach(newNames::remove);

    Set<String> given =
        lines(content.stubs().without(path -> !reference.has(path)).with(content.hiddenTests()))
            .collect(Collectors.toSet());
    fix =
        lines(reference)
            .filter(line -> !given.contains(line) && !DECLARATION.matcher(line).matches())
            .filter(line -> packed(line).length() >= MIN_QUOTE_LENGTH)
            .toList();
  }

  /** The names that the tests share with the reference, and that an agent has no way to know. */
  List<String> unstated(String prompt) {
    Set<String> stated = names(prompt.lines());
    return newNames.stream().filter(name -> !stated.contains(name)).toList();
  }

  /** The lines of the reference's own code that a prompt repeats. */
  List<String> quoted(String prompt) {
    String text = packed(prompt);
    return fix.stream().filter(line -> text.contains(packed(line))).toList();
  }

  /** What a person should review in a prompt. */
  List<String> warnings(String prompt) {
    List<String> notes = new ArrayList<>();
    List<String> unstated = unstated(prompt);
    if (!unstated.isEmpty()) {
      notes.add(
          "the hidden tests may need names that the prompt lacks: " + Wording.list(unstated, 5));
    }
    if (!quoted(prompt).isEmpty()) {
      notes.add("the prompt quotes the fix");
    }
    if (Pattern.compile("\\S+").matcher(prompt.substring(1)).results().count() < MIN_WORDS) {
      notes.add("the prompt may be too short to work from");
    }
    return notes;
  }

  private static String packed(String text) {
    return text.replaceAll("\\s+|;(?=\\s*$)", "");
  }

  private static Stream<String> lines(FileTree files) {
    return files.files().values().stream()
        .flatMap(file -> file.text().lines())
        .map(String::strip)
        .filter(line -> !COMMENT.matcher(line).matches());
  }

  private static Set<String> names(Stream<String> lines) {
    return lines.flatMap(PromptLint::names).collect(Collectors.toCollection(TreeSet::new));
  }

  private static Stream<String> names(String line) {
    return NAME.matcher(line).results().map(MatchResult::group);
  }
}
