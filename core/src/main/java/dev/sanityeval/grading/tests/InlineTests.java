package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.environment.toolchain.InlineTestRule;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * A solution's source files with the task's tests inside them, in place of the solution's own.
 *
 * @param withTests the files that hold tests of the task
 * @param withoutTests those from which the solution's tests were only taken out
 */
record InlineTests(FileTree withTests, FileTree withoutTests) {

  /** Which of the task's tests go in. */
  enum Choice {
    PUBLIC,
    PUBLIC_UNLESS_REPLACED,
    ALL
  }

  static InlineTests of(PreparedTask task, FileTree solution, Choice choice) {
    TaskContent content = task.content();
    InlineTestRule rule = task.toolchain().inlineTests();
    if (rule == null
        || !(content.task().workspace() instanceof WorkspaceSpec.Tree tree)
        || !tree.inlineTests()) {
      return new InlineTests(FileTree.EMPTY, FileTree.EMPTY);
    }
    Map<String, FileData> withTests = new HashMap<>();
    Map<String, FileData> withoutTests = new HashMap<>();
    solution
        .files()
        .forEach((path, file) -> {
          if (file.isLink() || !task.toolchain().sources().isCode(Path.of(path))) {
            return;
          }
          InlineTestRule.Parts parts = rule.split(file);
          FileData hidden = content.hiddenInline().files().get(path);
          FileData original = content.stubs().files().get(path);
          String tests;
          if (hidden != null && choice != Choice.PUBLIC) {
            tests = choice == Choice.ALL ? new String(hidden.bytes(), ISO_8859_1) : "";
          } else if (original != null) {
            tests = original.sameAs(file) ? parts.tests() : rule.split(original).tests();
          } else {
            tests = "";
          }
          // An untouched file keeps its bytes, and so its place in the warm build.
          FileData merged = tests.equals(parts.tests()) ? file : parts.with(tests, file);
          (tests.isEmpty() ? withoutTests : withTests).put(path, merged);
        });
    return new InlineTests(FileTree.of(withTests), FileTree.of(withoutTests));
  }
}
