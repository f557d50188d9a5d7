package dev.sanityeval.eval.plan;

import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.WorkspaceVariant;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileTree;

/** Checks that an agent, as it is set up, can work on a task. */
record AgentTaskCheck(ResolvedAgent agent, boolean legacy, Problems problems) {
  /** Linux takes 128 KiB in one argument; the rest is room for what surrounds the README. */
  private static final int MAX_README_BYTES_IN_ARGUMENT = 100_000;

  void check(TrialSubject.OfTask subject) {
    Task task = subject.task();
    if (agent.promptInArgument() && subject.readmeBytes() > MAX_README_BYTES_IN_ARGUMENT) {
      problems.add(
          task.id(),
          "its README is too long for one argument. Take {prompt} out of the agent's args, and it goes by stdin.");
    }
    if (agent.name().equals("reference") && !subject.hasReference()) {
      problems.add(
          task.id(),
          "has no solution/ folder for agent reference to apply. Add one, or select other tasks.");
    }
    checkVariant(task);
    AgentCapabilities capabilities = agent.selection().capabilities();
    if (task.workspace() instanceof WorkspaceSpec.InContainer
        && (legacy || capabilities.useSkills() || capabilities.useLogin())) {
      problems.add(
          task.id(),
          "is worked in its own container, which shares no writable folder with this machine. Leave out --legacy, --use-skills and --use-login.");
    }
  }

  /**
   * What an agent does at a variant's paths is dropped, so none may hold a part of the solution.
   */
  private void checkVariant(Task task) {
    WorkspaceVariant variant = agent.variant();
    if (variant.contents().isEmpty()) {
      return;
    }
    if (task.workspace() instanceof WorkspaceSpec.InContainer) {
      problems.add(
          task.id(),
          "is worked in its own container, where workspace_files and workspace_remove do not apply. Select other tasks.");
      return;
    }
    TaskContent content = TaskContent.load(task);
    FileTree solved =
        task.workspace() instanceof WorkspaceSpec.Listed
            ? content.stubs().with(content.reference())
            : content.reference();
    solved.paths().stream()
        .filter(
            path -> variant.replaces(path) && !path.matches("(.*/)?(AGENTS|CLAUDE|GEMINI)\\.md"))
        .findFirst()
        .ifPresent(path ->
            problems.add(
                task.id(),
                "needs a change to %s, which the workspace_files or workspace_remove of agent %s would drop. Name another path there."
                    .formatted(path, agent.name())));
  }
}
