package dev.sanityeval.grading.workspace;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the files that source code imports or embeds by name, in any language. It may miss one,
 * which costs a run of the public tests. It must not find one that is only talked about.
 */
final class ImportStatements {
  private static final int MAX_LINE_LENGTH = 1_000;
  private static final String TARGET = "([\\p{L}\\p{N}_./-]++)";
  private static final Pattern COMMENT = Pattern.compile("^(//(?!go:embed)|/?\\*|#(?!include)|--)");
  private static final List<Pattern> FORMS =
      Stream.of(
              "^(?:import|source|\\.|part|export|//go:embed|#include) +[\"']?%s",
              "^(?:pub\\S* +)?mod +%s *;",
              "^from +%s +import\\b",
              "\\b(?:from|require|import|include(?:_str|_bytes)?!|embedFile) *\\(? *[\"']%s[\"']")
          .map(form -> Pattern.compile(form.replace("%s", TARGET)))
          .toList();

  private ImportStatements() {}

  /** What the statements name, as it is written. */
  static Stream<String> targetsIn(String source) {
    return source
        .lines()
        .map(String::strip)
        .filter(line -> line.length() <= MAX_LINE_LENGTH && !COMMENT.matcher(line).find())
        .flatMap(line -> FORMS.stream().flatMap(form -> form.matcher(line).results()))
        .map(match -> match.group(1));
  }

  /** The paths that the statements of a file could mean. A module's has no extension. */
  static Stream<String> pathsIn(String file, String source) {
    List<String> bases = List.of(PathNames.folder(file), PathNames.withoutExtension(file), "");
    return targetsIn(source)
        .flatMap(target -> Stream.of(target, target.replaceFirst("^\\.", "").replace('.', '/')))
        .filter(target -> !target.startsWith("/"))
        .flatMap(
            target -> bases.stream().map(base -> Path.of(base, target).normalize().toString()));
  }
}
