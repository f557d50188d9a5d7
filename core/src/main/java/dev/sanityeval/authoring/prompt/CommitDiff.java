package dev.sanityeval.authoring.prompt;

import dev.sanityeval.support.io.FileTree;

/**
 * What a commit changes, sorted for the writing of a prompt. Each tree has only changed files.
 *
 * @param before the whole workspace
 * @param sourceBefore the sources, without any tests inside them
 * @param testsBefore test files and their data; for a source file, the tests inside it
 * @param prose changelogs and documentation, as the commit leaves them
 */
public record CommitDiff(
    FileTree before,
    FileTree sourceBefore,
    FileTree sourceAfter,
    FileTree testsBefore,
    FileTree testsAfter,
    FileTree prose) {

  /** Whether a source differs in more than its comments and its blank lines. */
  public boolean changesCode() {
    return sourceAfter.paths().stream()
        .anyMatch(path -> {
          SourceFile now = SourceFile.of(path, sourceAfter);
          return now.syntax() == null
              || now.text().isEmpty()
              || !now.withoutComments().equals(SourceFile.of(path, sourceBefore).withoutComments());
        });
  }
}
