package dev.sanityeval.run;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.config.Allowances;
import dev.sanityeval.config.Caps;
import dev.sanityeval.policy.PolicyChoice;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.task.Selection;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The flags of {@code eval} or {@code test}. One that was not given is null, false or empty. */
public record EvalOptions(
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
    Allowances allowances,
    PolicyChoice policy,
    @Nullable Integer maxAttempts,
    Caps runCaps,
    Caps trialCaps,
    @Nullable CaseOptions cases) {

  private boolean narrows() {
    return !languages.isEmpty() || !difficulties.isEmpty() || !tasks.isEmpty();
  }

  Selection selection() {
    return new Selection(
        requireNonNullElse(tier, narrows() ? "all" : "core"), languages, difficulties, tasks);
  }

  void checkNumbers(Problems problems) {
    int atOnce = requireNonNullElse(parallel, 1);
    if (atOnce < 1 || atOnce > Scheduler.MOST_PARALLEL) {
      problems.add("--parallel", "must be from 1 to " + Scheduler.MOST_PARALLEL + ".");
    }
    if (requireNonNullElse(maxAttempts, 1) < 1) {
      problems.add("--max-attempts", "must be 1 or more.");
    }
    if (requireNonNullElse(timeoutSeconds, 1) < 1) {
      problems.add("--timeout", "must be 1 second or more.");
    }
  }

  /** With no other flag. */
  static EvalOptions with(@Nullable Path mock, PolicyChoice policy) {
    return new EvalOptions(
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
        Allowances.NONE,
        policy,
        null,
        Caps.NONE,
        Caps.NONE,
        null);
  }

  /** These flags, with a stored run's value for each that was not given. */
  EvalOptions over(RunConfig saved) {
    boolean selects = tier != null || narrows();
    CaseOptions savedCases = saved.cases();
    String savedMock = saved.sources().mock();
    return new EvalOptions(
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
        allowances.and(saved.allowances()),
        policy.over(new PolicyChoice(saved.sources().policyFlag(), saved.sources().roleFlag())),
        maxAttempts != null ? maxAttempts : Integer.valueOf(saved.maxAttempts()),
        runCaps.over(saved.runCaps()),
        trialCaps.over(saved.trialCaps()),
        cases == null || savedCases == null ? savedCases : cases.over(savedCases));
  }

  public EvalOptions forAgent(
      @Nullable String name,
      @Nullable String itsModel,
      @Nullable String level,
      @Nullable String itsProvider) {
    return new EvalOptions(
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
        allowances,
        policy,
        maxAttempts,
        runCaps,
        trialCaps,
        cases);
  }

  public EvalOptions selecting(
      @Nullable String inTier,
      List<String> inLanguages,
      List<String> ofDifficulties,
      List<String> named) {
    return new EvalOptions(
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
        allowances,
        policy,
        maxAttempts,
        runCaps,
        trialCaps,
        cases);
  }
}
