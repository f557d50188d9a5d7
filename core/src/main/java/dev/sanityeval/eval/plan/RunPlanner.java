package dev.sanityeval.eval.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.agent.AgentSelection;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.catalog.AgentResolver;
import dev.sanityeval.domain.run.ResumeCondition;
import dev.sanityeval.domain.run.ResumeConditions;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.run.ScheduleOptions;
import dev.sanityeval.domain.run.TrialOptions;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskSelection;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.gateway.llm.PriceList;
import dev.sanityeval.gateway.server.Cutoff;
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
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks one request, and makes its runs. */
final class RunPlanner {
  private static final int DEFAULT_TIMEOUT_SECONDS = 600;

  /** Linux takes 128 KiB in one argument; the rest is room for what surrounds the README. */
  private static final int MAX_README_BYTES_IN_ARGUMENT = 100_000;

  private final CommandContext context;
  private final AgentChooser chooser;
  private final RunOptions options;
  private final Problems problems;
  private final ResumeConditions conditions = new ResumeConditions();
  private final RunRequest.@Nullable BatchSource batch;
  private final Settings settings;
  private final ScheduleOptions schedule;
  private final TrialOptions trialOptions;
  private final RunPolicy runPolicy;
  private final List<TrialSubject> tasks = new ArrayList<>();
  private @Nullable ResolvedAgent resolvedAgent;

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
    runPolicy =
        RunPolicy.read(
            options.policy(), batch == null ? null : batch.file(), settings, context, problems);
  }

  /** The other methods require that this found no problem. */
  void check(
      Optional<TaskCatalog> catalog,
      Function<Task, Optional<TrialSubject.OfTask>> subjects,
      Problems missing) {

    Problems own = batch == null ? problems : new Problems();
    resolvedAgent = choose(own, missing).orElse(null);
    List<TrialSubject.OfTask> selected =
        catalog.flatMap(found -> own.attempt(() -> select(found))).orElse(List.of()).stream()
            .flatMap(task -> subjects.apply(task).stream())
            .toList();
    tasks.addAll(selected);
    checkRunners(selected, missing);
    if (batch != null) {
      own.all(BatchFile.KEYS_BY_FLAG).forEach(problem -> problems.add(batch.where(), problem));
    }
    if (resolvedAgent != null) {
      selected.forEach(this::checkTask);
    }
    checkRun();
  }

  /** The same, where the tasks are cases. */
  void check(CasePlanner cases, Toolchains toolchains, Problems missing) {

    mock = cases.isMock();
    resolvedAgent =
        selection(problems)
            .map(cases::readRecordings)
            .flatMap(selection ->
                agentResolver()
                    .choose(selection, mock ? MockScript.SILENT : null, problems, missing))
            .orElse(null);
    if (resolvedAgent != null) {
      cases
          .setUp(resolvedAgent, missing, conditions)
          .forEach(
              setup -> TrialSubject.OfCase.read(setup, toolchains, problems).ifPresent(tasks::add));
    }
    checkRun();
  }

  private void checkRun() {
    if (resolvedAgent != null) {
      for (TrialSubject task : tasks) {
        Toolchain toolchain = task.toolchain();
        conditions.put(
            ResumeCondition.TOOLCHAIN,
            toolchain.name(),
            Blake3.of(toolchain.packages().specs().toString()));
      }
      checkCaps(resolvedAgent());
      runPolicy.check(resolvedAgent(), context.notices(), problems);
    }
    ResumeConditions.of(settings).forEach(conditions::put);
  }

  ResolvedAgent resolvedAgent() {
    return requireNonNull(resolvedAgent);
  }

  RunPolicy runPolicy() {
    return runPolicy;
  }

  /** A cap that cannot be enforced is refused, because the user would rely on it. */
  private void checkCaps(ResolvedAgent resolvedAgent) {
    SpendingCaps any = schedule.caps().over(trialOptions.caps());
    if (resolvedAgent.modelAccess() == ResolvedAgent.ModelAccess.DIRECT
        && !any.equals(SpendingCaps.NONE)) {
      problems.add(
          "agent "
              + resolvedAgent.name()
              + " does not call its model through the gateway, so no cap on cost, tokens or requests can hold. Give it a provider and a key, or leave the caps out.");
    }
    resolvedAgent
        .meteredModel()
        .filter(model ->
            any.costUsd() != null
                && PriceList.load(context.installation(), settings.prices()).find(model).isEmpty())
        .ifPresent(model ->
            problems.add(
                new Cutoff.Unpriced(model).describe() + ", or name the model by its full id."));
  }

  private List<Task> select(TaskCatalog catalog) {
    List<Task> tasks = catalog.select(options.tasks().selection());
    if (tasks.isEmpty()) {
      throw new InputException(
          "no task matches the selection (tier %s). `sanity list` shows the tasks; --tier all takes every tier."
              .formatted(options.tasks().selection().tier()));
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
      subject
          .toolchain()
          .lackFor(subject.task(), subject.hasReference())
          .filter(_ -> !inOwnImage)
          .ifPresent(lack ->
              idsByLack.computeIfAbsent(lack, _ -> new ArrayList<>()).add(subject.task().id()));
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
    String agent = options.agentName();
    if (agent == null) {
      own.add("--agent", "is missing. Try --agent reference, which needs no key.");
      return Optional.empty();
    }
    return Optional.of(
        new AgentSelection(
            agent,
            options.agent().model(),
            options.agent().reasoning(),
            options.agent().provider(),
            options.capabilities()));
  }

  private void checkTask(TrialSubject.OfTask subject) {
    Task task = subject.task();

    if (resolvedAgent().promptInArgument()
        && subject.readmeBytes() > MAX_README_BYTES_IN_ARGUMENT) {
      problems.add(
          task.id(),
          "its README is too long for one argument. Take {prompt} out of the agent's args, and it goes by stdin.");
    }
    if (resolvedAgent().name().equals("reference") && !subject.hasReference()) {
      problems.add(
          task.id(),
          "has no solution/ folder for agent reference to apply. Add one, or select other tasks.");
    }
    if (task.workspace() instanceof WorkspaceSpec.InContainer
        && (trialOptions.legacy()
            || resolvedAgent().selection().capabilities().useSkills()
            || resolvedAgent().selection().capabilities().useLogin())) {
      problems.add(
          task.id(),
          "is worked in its own container, which shares no writable folder with this machine. Leave out --legacy, --use-skills and --use-login.");
    }
  }

  List<Plan.Trial> trials(Plan.Run run) {
    return tasks.stream()
        .map(task -> {
          int seconds =
              Optional.ofNullable(options.agent().timeoutSeconds())
                  .or(() -> task.timeoutSeconds(resolvedAgent().timeoutSeconds()))
                  .orElse(DEFAULT_TIMEOUT_SECONDS);
          return new Plan.Trial(run, task, Duration.ofSeconds(seconds));
        })
        .toList();
  }

  /**
   * @param now the same for all runs of a plan
   */
  RunConfig config(int repeat, Instant now, String timestamp) {
    ResolvedAgent resolvedAgent = resolvedAgent();
    resolvedAgent.conditions().forEach(conditions::put);
    TaskSelection selection = options.tasks().selection();
    return new RunConfig(
        Json.FORMAT_VERSION,
        resolvedAgent.name(),
        resolvedAgent.selection().model(),
        resolvedAgent.selection().reasoning(),
        mock,
        selection.tier(),
        String.join(",", selection.difficulties()),
        String.join(",", selection.languages()),
        String.join(",", selection.tasks()),
        requireNonNullElse(
            options.agent().timeoutSeconds(),
            requireNonNullElse(resolvedAgent.timeoutSeconds(), DEFAULT_TIMEOUT_SECONDS)),
        schedule,
        options.cases() == null ? trialOptions : trialOptions.withOneAttempt(),
        resolvedAgent.selection().capabilities(),
        repeat,
        runPolicy.policySnapshot(),
        tasks.stream().map(task -> task.planned().id()).toList(),
        now.toString(),
        timestamp,
        context.installation().build(),
        tasks.stream().map(TrialSubject::planned).toList(),
        conditions.stored(),
        new RunConfig.Sources(
            context.environment().workingDir().toString(),
            text(context.configFile()),
            text(context.tasksDir()),
            options.agent(),
            options.policy(),
            context.sandbox()),
        options.cases(),
        null,
        null);
  }

  private static @Nullable String text(@Nullable Path path) {
    return path == null ? null : path.toString();
  }
}
