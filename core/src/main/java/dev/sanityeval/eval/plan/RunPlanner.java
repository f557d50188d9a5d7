package dev.sanityeval.eval.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.agent.AgentSelection;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.catalog.AgentResolver;
import dev.sanityeval.domain.run.AgentOptions;
import dev.sanityeval.domain.run.ResumeCondition;
import dev.sanityeval.domain.run.ResumeConditions;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.run.ScheduleOptions;
import dev.sanityeval.domain.run.TrialOptions;
import dev.sanityeval.domain.task.GradingSpec;
import dev.sanityeval.domain.task.SanityHarnessPack;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskSelection;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.gateway.llm.PriceList;
import dev.sanityeval.gateway.server.Cutoff;
import dev.sanityeval.grading.cases.run.CaseSetup;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.TextFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks one request, and makes its runs. */
final class RunPlanner {
  private static final int DEFAULT_TIMEOUT_SECONDS = 600;

  private final CommandContext context;
  private final AgentChooser chooser;
  private final RunOptions options;
  private final Problems problems;
  private final ResumeConditions conditions = new ResumeConditions();
  private final RunRequest.@Nullable BatchSource batch;
  private final Settings settings;
  private final ScheduleOptions schedule;
  private TrialOptions trialOptions;
  private final RunPolicy policy;
  private final List<TrialSubject> tasks = new ArrayList<>();
  private @Nullable ResolvedAgent agent;

  private boolean mock;

  RunPlanner(
      CommandContext context,
      AgentChooser chooser,
      RunRequest request,
      Settings settings,
      Problems problems) {
    this.chooser = chooser;
    this.context = context;
    this.batch = request.batch();
    this.options = request.options();
    this.settings = settings;
    this.problems = problems;
    mock = options.agent().mock() != null;
    schedule = options.schedule().over(ScheduleOptions.defaults(settings));
    trialOptions = options.trial().over(TrialOptions.defaults(settings));
    options.check(problems);
    policy =
        RunPolicy.read(
            options.policy(), batch == null ? null : batch.file(), settings, context, problems);
  }

  /** The other methods require that this found no problem. */
  void check(
      Optional<TaskCatalog> catalog,
      Function<Task, Optional<TrialSubject.OfTask>> subjects,
      Problems missing) {

    Problems own = batch == null ? problems : new Problems();
    agent = choose(own, missing).orElse(null);
    List<TrialSubject.OfTask> selected =
        catalog.flatMap(found -> own.attempt(() -> select(found))).orElse(List.of()).stream()
            .flatMap(task -> subjects.apply(task).stream())
            .toList();
    tasks.addAll(selected);
    checkRunners(selected, missing);
    if (batch != null) {
      own.all(BatchFile.KEYS_BY_FLAG).forEach(problem -> problems.add(batch.where(), problem));
    }
    if (agent != null) {
      selected.forEach(new AgentTaskCheck(agent, trialOptions.legacy(), problems)::check);
    }
    checkRun();
  }

  /** The same, where the tasks are cases. */
  void check(CasePlanner cases, Toolchains toolchains, Problems missing) {

    mock = cases.isMock();
    MockScript script = mock ? MockScript.SILENT : null;
    agent =
        selection(problems)
            .map(cases::readRecordings)
            .flatMap(selection -> agentResolver().choose(selection, script, problems, missing))
            .orElse(null);
    if (agent != null) {
      for (CaseSetup setup : cases.setUp(agent, missing, conditions)) {
        TrialSubject.OfCase.read(setup, toolchains, problems).ifPresent(tasks::add);
      }
    }
    checkRun();
  }

  private void checkRun() {
    if (agent != null) {
      for (TrialSubject task : tasks) {
        Toolchain toolchain = task.toolchain();
        String packages = Blake3.of(toolchain.packages().specs().toString());
        conditions.put(ResumeCondition.TOOLCHAIN, toolchain.name(), packages);
      }
      checkCaps(agent());
      policy.check(agent(), context.notices(), problems);
    }
    ResumeConditions.of(settings).forEach(conditions::put);
  }

  ResolvedAgent agent() {
    return requireNonNull(agent);
  }

  RunPolicy runPolicy() {
    return policy;
  }

  /** A cap that cannot be enforced is refused, because the user would rely on it. */
  private void checkCaps(ResolvedAgent agent) {
    SpendingCaps any = schedule.caps().over(trialOptions.caps());
    if (agent.modelAccess() == ResolvedAgent.ModelAccess.DIRECT && !any.equals(SpendingCaps.NONE)) {
      problems.add(
          "agent %s does not call its model through the gateway, so no cap on cost, tokens or requests can hold. Give it a provider and a key, or leave the caps out."
              .formatted(agent.name()));
    }
    String model = agent.meteredModel().orElse(null);
    if (model != null
        && any.costUsd() != null
        && PriceList.load(context.installation(), settings.prices()).find(model).isEmpty()) {
      problems.add(new Cutoff.Unpriced(model).describe() + ", or name the model by its full id.");
    }
  }

  private List<Task> select(TaskCatalog catalog) {
    List<Task> tasks = catalog.select(options.tasks().selection());
    if (tasks.isEmpty()) {
      throw new InputException(
          "no task matches the selection (tier %s). `sanity list` shows the tasks; --tier all takes every tier."
              .formatted(options.tasks().selection().tier()));
    }
    if (SanityHarnessPack.lacksWeights(catalog.root(), tasks)) {
      context
          .notices()
          .info(
              "The tasks folder has no "
                  + SanityHarnessPack.WEIGHTS
                  + ", so every task weighs 1. SanityHarness keeps its weights in its program");
    }
    return tasks;
  }

  /** One line for all the tasks that lack the same thing. */
  private void checkRunners(List<TrialSubject.OfTask> selected, Problems missing) {
    Map<String, List<String>> idsByLack = new TreeMap<>();
    for (TrialSubject.OfTask subject : selected) {
      boolean inOwnImage =
          subject.task().environment().hasOwnImage()
              || (settings.sandbox().backend().isEngine()
                  && settings.images().byToolchain().containsKey(subject.toolchain().name()));
      Optional<String> lack = subject.toolchain().lackFor(subject.task(), subject.hasReference());
      if (lack.isPresent() && !inOwnImage) {
        idsByLack.computeIfAbsent(lack.get(), _ -> new ArrayList<>()).add(subject.task().id());
      }
    }
    idsByLack.forEach((lack, ids) -> missing.add(Wording.list(ids, 3), lack));
  }

  private Optional<ResolvedAgent> choose(Problems own, Problems missing) {
    String file = options.agent().mock();
    conditions.put(ResumeCondition.MOCK_SCRIPT, "none");
    MockScript script = file == null ? null : script(Path.of(file));
    return selection(own)
        .flatMap(selection -> chooser.choose(agentResolver(), selection, script, own, missing));
  }

  private MockScript script(Path file) {
    String name = context.environment().show(file);
    // An invalid script still means that no key is needed.
    MockScript script =
        problems
            .attempt(() -> MockScript.parse(TextFiles.read(file, name), name))
            .orElse(MockScript.SILENT);
    conditions.put(ResumeCondition.MOCK_SCRIPT, Blake3.of(script.fingerprint()));
    return script;
  }

  private AgentResolver agentResolver() {
    return new AgentResolver(settings, context.environment(), context.notices());
  }

  private Optional<AgentSelection> selection(Problems own) {
    String name = options.agentName();
    if (name == null) {
      own.add("--agent", "is missing. Try --agent reference, which needs no key.");
      return Optional.empty();
    }
    AgentOptions flags = options.agent();
    return Optional.of(
        new AgentSelection(
            name, flags.model(), flags.reasoning(), flags.provider(), options.capabilities()));
  }

  List<Plan.Trial> trials(Plan.Run run) {
    return tasks.stream().map(task -> new Plan.Trial(run, task, timeout(task))).toList();
  }

  private Duration timeout(TrialSubject task) {
    int usual = task.timeoutSeconds(agent().timeoutSeconds()).orElse(DEFAULT_TIMEOUT_SECONDS);
    if (task instanceof TrialSubject.OfTask own && SanityHarnessPack.holds(own.task())) {
      usual = Math.max(usual, DEFAULT_TIMEOUT_SECONDS);
    }
    return Duration.ofSeconds(requireNonNullElse(options.agent().timeoutSeconds(), usual));
  }

  /**
   * @param now the same for all runs of a plan, as the seed is
   */
  RunConfig config(int repeat, Instant now, String timestamp, long seed) {
    if (tasks.stream()
        .anyMatch(task ->
            task instanceof TrialSubject.OfTask own
                && own.task().grading() instanceof GradingSpec.Checker)) {
      trialOptions = trialOptions.orSeed(seed);
    }
    ResolvedAgent agent = agent();
    agent.conditions().forEach(conditions::put);
    TaskSelection selection = options.tasks().selection();
    return new RunConfig(
        Json.FORMAT_VERSION,
        agent.name(),
        agent.selection().model(),
        agent.selection().reasoning(),
        mock,
        selection.tier(),
        String.join(",", selection.difficulties()),
        String.join(",", selection.languages()),
        String.join(",", selection.tasks()),
        requireNonNullElse(
            options.agent().timeoutSeconds(),
            requireNonNullElse(agent.timeoutSeconds(), DEFAULT_TIMEOUT_SECONDS)),
        schedule,
        options.cases() == null ? trialOptions : trialOptions.withOneAttempt(),
        agent.selection().capabilities(),
        repeat,
        policy.policySnapshot(),
        tasks.stream().map(task -> task.planned().id()).toList(),
        now.toString(),
        timestamp,
        context.installation().build(),
        tasks.stream().map(TrialSubject::planned).toList(),
        conditions.stored(),
        new RunConfig.Sources(
            context.environment().workingDir().toString(),
            Objects.toString(context.configFile(), null),
            Objects.toString(context.tasksDir(), null),
            options.agent(),
            options.policy(),
            context.sandbox()),
        options.cases(),
        null,
        null);
  }
}
