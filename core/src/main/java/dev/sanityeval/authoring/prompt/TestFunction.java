package dev.sanityeval.authoring.prompt;

import static java.util.Objects.requireNonNull;

import com.google.re2j.Matcher;
import dev.sanityeval.support.text.SourceText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One test in a source file, with its annotations. */
record TestFunction(int start, int end, String title) {

  /** The outermost tests, in order. */
  static List<TestFunction> allIn(SourceFile file) {
    Syntax syntax = file.syntax();
    if (syntax == null) {
      return List.of();
    }
    List<TestFunction> tests = new ArrayList<>();
    NavigableMap<Integer, String> quoted = file.quotedTexts();
    NavigableMap<Integer, Integer> statements =
        syntax.indented() ? statements(file) : new TreeMap<>();
    Matcher match = syntax.test().matcher(file.code());
    for (int from = 0; from < file.code().length() && match.find(from); ) {
      String name =
          Stream.of("name", "old")
              .filter(syntax.test().namedGroups()::containsKey)
              .flatMap(group -> Stream.ofNullable(match.group(group)))
              .findFirst()
              .orElse("");
      TestFunction test =
          syntax.indented()
              ? indented(file, statements, match.end(), name)
              : bracketed(file, match, name, quoted);
      from = Math.max(match.end(), test.end);
      if (test.end > 0) {
        tests.add(test);
      }
    }
    return tests;
  }

  private static TestFunction bracketed(
      SourceFile file, Matcher match, String name, NavigableMap<Integer, String> quoted) {
    String code = file.code();
    int open = match.end();
    int end = SourceText.closingBracket(code, open) + 1;
    // The rows of test.each come first, and the test in a second call.
    if (end > 0 && code.startsWith("(", end)) {
      open = end + 1;
      end = SourceText.closingBracket(code, open) + 1;
    }
    String title =
        name.isEmpty() && end > open
            ? quoted.subMap(open, end).values().stream().findFirst().orElse("")
            : name;
    int start = match.start();
    while (Character.isWhitespace(code.charAt(start))) {
      start++;
    }
    return new TestFunction(start, end > 0 && code.startsWith(";", end) ? end + 1 : end, title);
  }

  /** The start and the end of each statement that is not blank. */
  private static NavigableMap<Integer, Integer> statements(SourceFile file) {
    NavigableMap<Integer, Integer> statements = new TreeMap<>();
    for (int start = 0, end; start < file.code().length(); start = end + 1) {
      end = file.endOfStatement(start);
      if (!file.code().substring(start, end).isBlank()) {
        statements.put(start, end);
      }
    }
    return statements;
  }

  private static TestFunction indented(
      SourceFile file, NavigableMap<Integer, Integer> statements, int within, String name) {
    Map.Entry<Integer, Integer> header = requireNonNull(statements.floorEntry(within));
    int indent = file.indentAt(header.getKey());
    int start = header.getKey();
    for (int before : statements.headMap(start, false).descendingKeySet()) {
      if (!file.code().startsWith("@", before + file.indentAt(before))) {
        break;
      }
      start = before;
    }
    int end = header.getValue();
    for (var next : statements.tailMap(header.getKey(), false).entrySet()) {
      if (file.indentAt(next.getKey()) <= indent) {
        break;
      }
      end = next.getValue();
    }
    return new TestFunction(start + indent, end, name);
  }

  boolean holds(int place) {
    return place >= start && place < end;
  }

  /** The same for two tests that differ only in their layout. */
  String fingerprint(SourceFile file) {
    return file.text().substring(start, end).replaceAll("\\s+", "");
  }
}
