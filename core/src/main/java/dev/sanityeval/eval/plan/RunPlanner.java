package dev.sanityeval.eval.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.agent.AgentSelection;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.TaskPrompt;
import dev.sanityeval.agent.catalog.AgentResolver;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskSelection;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.eval.ExecutionTarget;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.gateway.llm.PriceList;
import dev.sanityeval.gateway.server.Cutoff;
import dev.sanityeval.support.config.SandboxSettings;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks what one order asks for, and makes its runs. */
final class RunPlanner {
  private static final int DEFAULT_TIMEOUT_SECONDS = 600;

  private final CommandContext context;
  private final ExecutionTarget target;
  private final RunOptions options;
  private final Problems problems;
  private final Map<String, String> conditions = new TreeMap<>();

  private final RunRequest request;
  private final Settings settings;
  private final List<TaskInfo> tasks = new ArrayList<>();
  private @Nullable ResolvedAgent resolvedAgent;
  private @Nullable RunPolicy runPolicy;
  private boolean mock;

  RunPlanner(
      CommandContext context,
      ExecutionTarget target,
      RunRequest request,
      Settings settings,
      Problems problems) {
    this.target = target;
    this.context = context;
    this.request = request;
    this.options = request.options();
    this.settings = settings;
    this.problems = problems;
    mock = options.mock() != null;
  }

  /** The other methods need this to have found no fault. */
  void check(
      Optional<TaskCatalog> catalog, Function<Task, Optional<TaskInfo>> facts, Problems missing) {
    options.checkNumbers(problems);
    runPolicy = RunPolicy.read(request, settings, context, problems);
    Problems own = request.where().isEmpty() ? problems : new Problems();
    resolvedAgent = choose(own, missing).orElse(null);
    catalog
        .flatMap(found -> own.attempt(() -> select(found)))
        .orElse(List.of())
        .forEach(task -> facts.apply(task).ifPresent(tasks::add));
    checkRunners(missing);
    if (!request.where().isEmpty()) {
      own.all()
          .forEach(fault ->
              problems.add(
                  request.where(),
                  fault.replaceFirst(
                      "^--(?=agent|model|reasoning|provider|tier|language|difficulty)", "")));
    }
    checkRun();
  }

  /** The same, where the tasks are cases. */
  void check(CasePlanner cases, Toolchains toolchains, Problems missing) {
    options.checkNumbers(problems);
    runPolicy = RunPolicy.read(request, settings, context, problems);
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
          .forEach(setup -> TaskInfo.of(setup, toolchains, problems).ifPresent(tasks::add));
    }
    checkRun();
  }

  private void checkRun() {
    if (resolvedAgent != null) {
      tasks.forEach(this::checkTask);
      checkCaps(resolvedAgent());
      runPolicy().check(resolvedAgent(), context.notices(), problems);
    }
    conditions.putAll(conditionsOf(settings));
  }

  /** What the settings make of a trial, whatever its agent. */
  static Map<String, String> conditionsOf(Settings settings) {
    Map<String, String> conditions = new TreeMap<>();
    SandboxSettings sandbox = settings.sandbox();
    conditions.put("harness.default_timeout", Long.toString(settings.testTimeout().toSeconds()));
    conditions.put("sandbox.memory", (sandbox.memoryBytes() >> 20) + "m");
    conditions.put("sandbox.pids", Integer.toString(sandbox.pids()));
    conditions.put("sandbox.cpus", Objects.toString(sandbox.cpus(), "none"));
    conditions.put(
        "what [sandbox] shares",
        Blake3.of(
            Json.compact(
                List.of(
                    sandbox.sharedReadonlyDirs(),
                    sandbox.sharedReadwriteDirs(),
                    sandbox.readableDenylist()))));
    return conditions;
  }

  ResolvedAgent resolvedAgent() {
    return requireNonNull(resolvedAgent);
  }

  RunPolicy runPolicy() {
    return requireNonNull(runPolicy);
  }

  /** A cap that could not be held is refused, since the user would rely on it. */
  private void checkCaps(ResolvedAgent resolvedAgent) {
    SpendingCaps any =
        options
            .runCaps()
            .over(settings.runCaps())
            .over(options.trialCaps().over(settings.trialCaps()));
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
    List<Task> tasks = catalog.select(options.selection());
    if (tasks.isEmpty()) {
      throw new InputException(
          "no task matches the selection (tier %s). `sanity list` shows the tasks; --tier all takes every tier."
              .formatted(options.selection().tier()));
    }
    return tasks;
  }

  /** One line for all the tasks that lack the same thing. */
  private void checkRunners(Problems missing) {
    Map<String, List<String>> idsByLack = new TreeMap<>();
    for (TaskInfo facts : tasks) {
      boolean inOwnImage =
          facts.task().image() != null
              || (settings.sandbox().backend().isEngine()
                  && settings.images().byToolchain().containsKey(facts.toolchain().name()));
      facts
          .toolchain()
          .lackFor(facts.task(), facts.hasReference())
          .filter(_ -> !inOwnImage)
          .ifPresent(
              lack -> idsByLack.computeIfAbsent(lack, _ -> new ArrayList<>()).add(facts.id()));
    }
    idsByLack.forEach((lack, ids) -> missing.add(Wording.list(ids, 3), lack));
  }

  private Optional<ResolvedAgent> choose(Problems own, Problems missing) {
    Path file = options.mock();
    conditions.put("the --mock script", "none");
    MockScript script = file == null ? null : script(file);
    return selection(own)
        .flatMap(selection -> target.choose(agentResolver(), selection, script, own, missing));
  }

  private MockScript script(Path file) {
    String name = context.environment().show(file);
    // A script with faults still says that no key is needed.
    MockScript script =
        problems
            .attempt(() -> MockScript.parse(TextFiles.read(file, name), name))
            .orElse(MockScript.SILENT);
    conditions.put("the --mock script", Blake3.of(script.fingerprint()));
    return script;
  }

  private AgentResolver agentResolver() {
    return new AgentResolver(settings, context.environment(), context.notices());
  }

  private Optional<AgentSelection> selection(Problems own) {
    String agent = options.agent();
    if (agent == null) {
      own.add("--agent", "is missing. Try --agent reference, which needs no key.");
      return Optional.empty();
    }
    return Optional.of(
        new AgentSelection(
            agent,
            options.model(),
            options.reasoning(),
            options.provider(),
            options.capabilities()));
  }

  private void checkTask(TaskInfo facts) {
    Task task = facts.task();
    Toolchain toolchain = facts.toolchain();
    if (resolvedAgent().promptInArgument()
        && facts.readmeBytes() > TaskPrompt.MAX_README_IN_ARGUMENT_LENGTH) {
      problems.add(
          task.id(),
          "its README is too long for one argument. Take {prompt} out of the agent's args, and it goes by stdin.");
    }
    if (resolvedAgent().name().equals("reference") && !facts.hasReference()) {
      problems.add(
          task.id(),
          "has no solution/ folder for agent reference to apply. Add one, or select other tasks.");
    }
    if (task.reward() != null
        && (options.legacy()
            || resolvedAgent().selection().capabilities().useSkills()
            || resolvedAgent().selection().capabilities().useLogin())) {
      problems.add(
          task.id(),
          "is worked in its own container, which shares no writable folder with this machine. Leave out --legacy, --use-skills and --use-login.");
    }
    conditions.put(
        "toolchain " + toolchain.name(), Blake3.of(toolchain.packages().specs().toString()));
  }

  List<Plan.Trial> trials(Plan.Run run) {
    return IntStream.range(0, tasks.size())
        .mapToObj(i -> {
          Task task = tasks.get(i).task();
          int seconds =
              Optional.ofNullable(options.timeoutSeconds())
                  .or(() -> tasks.get(i).setup().flatMap(CaseSetup::timeoutSeconds))
                  .or(() ->
                      Stream.concat(
                              Stream.ofNullable(task.agentSeconds()),
                              Stream.ofNullable(resolvedAgent().timeoutSeconds()))
                          .max(Integer::compare))
                  .orElse(DEFAULT_TIMEOUT_SECONDS);
          return new Plan.Trial(
              run,
              task,
              tasks.get(i).toolchain(),
              run.config().plan().get(i),
              Duration.ofSeconds(seconds),
              tasks.get(i).setup());
        })
        .toList();
  }

  /**
   * @param now the same for all runs of a plan
   */
  RunConfig config(int repeat, Instant now, String timestamp) {
    ResolvedAgent resolvedAgent = resolvedAgent();
    conditions.putAll(resolvedAgent.conditions());
    TaskSelection selection = options.selection();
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
            options.timeoutSeconds(),
            requireNonNullElse(resolvedAgent.timeoutSeconds(), DEFAULT_TIMEOUT_SECONDS)),
        requireNonNullElse(options.parallel(), 1),
        options.noSandbox(),
        options.legacy(),
        options.keepWorkspaces(),
        resolvedAgent.selection().capabilities(),
        repeat,
        options.cases() != null
            ? 1
            : requireNonNullElse(
                options.maxAttempts(), requireNonNullElse(settings.maxAttempts(), 1)),
        options.runCaps().over(settings.runCaps()),
        options.trialCaps().over(settings.trialCaps()),
        runPolicy().policySnapshot(),
        tasks.stream().map(TaskInfo::id).toList(),
        now.toString(),
        timestamp,
        context.installation().build(),
        tasks.stream().map(TaskInfo::planned).toList(),
        conditions,
        new RunConfig.Sources(
            context.environment().workingDir().toString(),
            text(context.configFile()),
            text(context.tasksDir()),
            text(options.mock()),
            options.model(),
            options.reasoning(),
            options.timeoutSeconds(),
            options.provider(),
            options.policy().file(),
            options.policy().role(),
            context.sandbox()),
        options.cases(),
        null,
        null);
  }

  private static @Nullable String text(@Nullable Path path) {
    return path == null ? null : path.toString();
  }
}
