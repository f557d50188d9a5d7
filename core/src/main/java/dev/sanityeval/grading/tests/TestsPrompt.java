package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.ShellQuoting;
import java.time.Duration;
import java.util.Set;

/** What an agent is told of a task that tests grade. */
final class TestsPrompt {
  private static final int MAX_FILES_NAMED = 40;

  private TestsPrompt() {}

  /**
   * @param legacy whether the hidden tests are in the workspace
   * @param network a sentence on how far the agent's network reaches
   */
  static String of(PreparedTask task, Duration timeout, boolean legacy, String network) {
    TaskContent content = task.content();
    Set<String> hiddenFiles = content.hiddenTests().paths();
    String hidden = "";
    if (!hiddenFiles.isEmpty()) {
      hidden =
          legacy
              ? "- These tests are graded too: "
                  + Wording.list(hiddenFiles, MAX_FILES_NAMED)
                  + ".\n"
              : "- Hidden tests check the rest of what the task states, so meet all of it.\n";
    }
    return """
    Solve the programming task below by editing files in the current folder.

    <task name="%s">
    %s
    </task>

    Environment
    - Toolchain: %s. It is on PATH, with all that the task needs. Install nothing.
    - Run the public tests with: %s
    - You have %d seconds. What is on disk then is graded.
    - %s

    Rules
    %s%s- Stay in this folder, and do not interfere with the tests or their report.
    """
        .formatted(
            content.task().id(),
            content.readme().strip(),
            task.installed().version(),
            ShellQuoting.join(task.spec().command()),
            timeout.toSeconds(),
            network,
            task.layout().promptRules(),
            hidden);
  }
}
