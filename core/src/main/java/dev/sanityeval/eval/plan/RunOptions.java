package dev.sanityeval.eval.plan;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.run.CaseOptions;
import dev.sanityeval.domain.run.PolicyOptions;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.TaskSelection;
import dev.sanityeval.eval.schedule.Scheduler;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.errors.Problems;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The flags of {@code eval} or {@code test}. One that was not given is null, false or empty. */
public record RunOptions(
    @Nullable String agent,
    @Nullable String model,
    @Nullable String reasoning,
    @Nullable String tier,
    List<String> languages,
    List<String> difficulties,
    List<String> tasks,
    @Nullable Integer parallel,
    @Nullable Integer timeoutSeconds,
    boolean keepWorkspaces,
    boolean legacy,
    boolean noSandbox,
    @Nullable Path mock,
    @Nullable String provider,
    AgentCapabilities capabilities,
    PolicyOptions policy,
    @Nullable Integer maxAttempts,
    SpendingCaps runCaps,
    SpendingCaps trialCaps,
    @Nullable CaseOptions cases) {

  private boolean narrows() {
    return !languages.isEmpty() || !difficulties.isEmpty() || !tasks.isEmpty();
  }

  TaskSelection selection() {
    return new TaskSelection(
        requireNonNullElse(tier, narrows() ? "all" : "core"), languages, difficulties, tasks);
  }

  void checkNumbers(Problems problems) {
    int atOnce = requireNonNullElse(parallel, 1);
    if (atOnce < 1 || atOnce > Scheduler.MAX_PARALLEL) {
      problems.add("--parallel", "must be from 1 to " + Scheduler.MAX_PARALLEL + ".");
    }
    if (requireNonNullElse(maxAttempts, 1) < 1) {
      problems.add("--max-attempts", "must be 1 or more.");
    }
    if (requireNonNullElse(timeoutSeconds, 1) < 1) {
      problems.add("--timeout", "must be 1 second or more.");
    }
  }

  /** With no other flag. */
  public static RunOptions with(@Nullable Path mock, PolicyOptions policy) {
    return new RunOptions(
        null,
        null,
        null,
        null,
        List.of(),
        List.of(),
        List.of(),
        null,
        null,
        false,
        false,
        false,
        mock,
        null,
        AgentCapabilities.NONE,
        policy,
        null,
        SpendingCaps.NONE,
        SpendingCaps.NONE,
        null);
  }

  /** These flags, with a stored run's value for each that was not given. */
  public RunOptions over(RunConfig saved) {
    boolean selects = tier != null || narrows();
    CaseOptions savedCases = saved.cases();
    String savedMock = saved.sources().mock();
    return new RunOptions(
        agent != null ? agent : saved.agent(),
        model != null ? model : saved.sources().modelFlag(),
        reasoning != null ? reasoning : saved.sources().reasoningFlag(),
        tier,
        languages,
        difficulties,
        selects ? tasks : saved.taskList(),
        parallel != null ? parallel : Integer.valueOf(saved.parallel()),
        timeoutSeconds != null ? timeoutSeconds : saved.sources().timeoutFlag(),
        keepWorkspaces || saved.keepWorkspaces(),
        legacy || saved.legacy(),
        noSandbox || saved.noSandbox(),
        mock != null || savedMock == null ? mock : Path.of(savedMock),
        provider != null ? provider : saved.sources().providerFlag(),
        capabilities.and(saved.capabilities()),
        policy.over(new PolicyOptions(saved.sources().policyFlag(), saved.sources().roleFlag())),
        maxAttempts != null ? maxAttempts : Integer.valueOf(saved.maxAttempts()),
        runCaps.over(saved.runCaps()),
        trialCaps.over(saved.trialCaps()),
        cases == null || savedCases == null ? savedCases : cases.over(savedCases));
  }

  public RunOptions forAgent(
      @Nullable String name,
      @Nullable String itsModel,
      @Nullable String level,
      @Nullable String itsProvider) {
    return new RunOptions(
        name,
        itsModel,
        level,
        tier,
        languages,
        difficulties,
        tasks,
        parallel,
        timeoutSeconds,
        keepWorkspaces,
        legacy,
        noSandbox,
        mock,
        itsProvider,
        capabilities,
        policy,
        maxAttempts,
        runCaps,
        trialCaps,
        cases);
  }

  public RunOptions selecting(
      @Nullable String inTier,
      List<String> inLanguages,
      List<String> ofDifficulties,
      List<String> named) {
    return new RunOptions(
        agent,
        model,
        reasoning,
        inTier,
        inLanguages,
        ofDifficulties,
        named,
        parallel,
        timeoutSeconds,
        keepWorkspaces,
        legacy,
        noSandbox,
        mock,
        provider,
        capabilities,
        policy,
        maxAttempts,
        runCaps,
        trialCaps,
        cases);
  }
}
