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
    FileTree prose) {}
