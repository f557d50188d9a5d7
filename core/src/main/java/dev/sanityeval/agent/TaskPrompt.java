package dev.sanityeval.agent;

import dev.sanityeval.agent.cli.LaunchSpec;
import dev.sanityeval.domain.task.PathPatterns;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreeRules;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.process.ShellQuoting;
import java.util.List;

/** What an agent is told. */
public final class TaskPrompt {
  /** Linux takes 128 KiB in one argument; the rest is room for what surrounds the README. */
  public static final int MAX_README_IN_ARGUMENT_LENGTH = 100_000;

  private static final int MAX_FILES_NAMED = 40;
  private static final String UNATTENDED = "Nobody can answer questions.";
  private static final String OFFLINE =
      "Nobody can answer questions, and the internet is not available";

  private TaskPrompt() {}

  /** Follows the task in each attempt but the first. */
  public static String again(int attempt, int attempts, String errors) {
    return """

    This is attempt %d of at most %d. The folder holds the work of the last one, on which the public tests failed:
    <test-output>
    %s
    </test-output>
    """
        .formatted(attempt, attempts, errors.strip());
  }

  /** For an agent with no network and no aids. */
  public static String of(AgentRequest request) {
    return task(request, OFFLINE + ".");
  }

  public static String of(AgentRequest request, LaunchSpec launch) {
    return (launch.settings().promptPrefix() + " " + task(request, network(launch)) + aids(launch))
        .stripLeading();
  }

  private static String network(LaunchSpec launch) {
    if (launch.capabilities().unrestrictedNetwork()) {
      return UNATTENDED;
    }
    List<String> hosts =
        launch.settings().allowHosts().stream()
            .filter(_ -> !launch.settings().direct())
            .map(HostPattern::toString)
            .toList();
    return OFFLINE + (hosts.isEmpty() ? "." : ", except for " + Wording.list(hosts, 10) + ".");
  }

  private static String aids(LaunchSpec launch) {
    String aids = "";
    if (launch.capabilities().useSkills()) {
      aids +=
          "- There are skills in "
              + Skills.FOLDER
              + ". Read each SKILL.md first, and use those that fit.\n";
    }
    if (launch.capabilities().useMcpTools()) {
      aids +=
          ("- You have MCP tools. Use them where they help, before you write code. "
                      + launch.settings().extras().mcpPrompt())
                  .strip()
              + "\n";
    }
    return aids.isEmpty() ? "" : "\nAids\n" + aids;
  }

  private static String task(AgentRequest request, String network) {
    if (request.overrides().isPresent()) {
      return request.overrides().get().prompt();
    }
    TaskContent content = request.content();
    Task task = content.task();
    if (task.reward() != null) {
      return """
      %s

      You have %d seconds. %s The files that you leave are graded; no process of yours runs by then.
      """
          .formatted(
              content.readme().strip(),
              request.timeout().toSeconds(),
              request.installed().isOnline() ? UNATTENDED : network);
    }
    String hidden = "";
    if (!content.hiddenTests().paths().isEmpty()) {
      hidden =
          request.legacy()
              ? "- These tests are graded too: " + names(content.hiddenTests()) + ".\n"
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
            task.id(),
            content.readme().strip(),
            request.installed().version(),
            ShellQuoting.join(task.validation().command()),
            request.timeout().toSeconds(),
            network,
            content.tree().map(tree -> rules(content, tree)).orElseGet(() -> rules(content)),
            hidden);
  }

  private static String rules(TaskContent content) {
    return """
    - Write your solution in: %s. You may add source files.
    - Do not edit, move or delete: %s. A change to any of them fails the task.
    - Only the solution and new source files are graded. New tests, build files and build output are not.
    """
        .formatted(names(content.stubs()), names(content.protectedFiles()));
  }

  private static String rules(TaskContent content, TreeRules tree) {
    PathPatterns editable = tree.editable();
    return (editable == null
            ? "- You may edit, rename and delete files, and add source files.\n"
            : "- You may edit, add, rename and delete the files that match these patterns, read as in a .gitignore: %s. Other changes are not graded.\n"
                .formatted(String.join(" ", editable.texts())))
        + (content.tests().paths().isEmpty()
            ? ""
            : "- Do not edit, move or delete an existing file that matches: %s. A change to any of them fails the task.\n"
                .formatted(String.join(" ", tree.protectedFiles().texts())))
        + "- You may put tests of your own in new files. They are not graded, and neither is build output.\n"
        + (content.outdated().isEmpty()
            ? ""
            : "- Where an existing test contradicts the task, follow the task and leave that test as it is.\n");
  }

  private static String names(FileTree files) {
    return Wording.list(files.paths(), MAX_FILES_NAMED);
  }
}
