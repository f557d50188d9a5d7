package dev.sanityeval.authoring.prompt;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the lines of a commit's fix in a prompt. */
final class PromptLint {
  private static final int MIN_QUOTE_LENGTH = 20;

  private final List<String> fix = new ArrayList<>();

  PromptLint(CommitDiff diff) {
    Set<String> inTests = new HashSet<>();
    diff.testsAfter()
        .paths()
        .forEach(path ->
            SourceFile.of(path, diff.testsAfter())
                .lines()
                .forEach(line -> inTests.add(line.text())));
    for (String path : diff.sourceAfter().paths()) {
      SourceFile file = SourceFile.of(path, diff.sourceAfter());
      // A signature is no secret.
      String headers =
          Declaration.allIn(file).stream().map(one -> packed(one.header())).collect(joining("\n"));
      file.linesAddedTo(SourceFile.of(path, diff.sourceBefore())).stream()
          .filter(line -> packed(file.codeOf(List.of(line))).length() >= MIN_QUOTE_LENGTH)
          .map(SourceFile.Line::text)
          .filter(line -> !inTests.contains(line) && !line.matches("(import|from|use|#) .*"))
          .filter(line -> !headers.contains(packed(line).replaceFirst("\\{$", "")))
          .forEach(line -> fix.add(SourceFile.readable(line)));
    }
  }

  /** The lines of the fix that a prompt repeats. */
  List<String> quoted(String prompt) {
    String text = packed(prompt);
    return fix.stream().filter(line -> text.contains(packed(line))).toList();
  }

  /** The prompt without its lines that repeat one of the fix. The title stays. */
  String withoutFix(String prompt) {
    List<String> quoted = quoted(prompt).stream().map(PromptLint::packed).toList();
    List<String> lines = new ArrayList<>(prompt.lines().toList());
    lines
        .subList(1, lines.size())
        .removeIf(line -> quoted.stream().anyMatch(packed(line)::contains));
    return String.join("\n", lines) + "\n";
  }

  private static String packed(String text) {
    return text.replaceAll("\\s+|;(?=\\s*$)", "");
  }
}
