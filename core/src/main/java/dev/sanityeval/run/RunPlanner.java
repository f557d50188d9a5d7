package dev.sanityeval.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.agent.Choice;
import dev.sanityeval.agent.Contestant;
import dev.sanityeval.agent.Contestants;
import dev.sanityeval.agent.Prompt;
import dev.sanityeval.config.Caps;
import dev.sanityeval.config.SandboxSettings;
import dev.sanityeval.config.Settings;
import dev.sanityeval.gateway.Cutoff;
import dev.sanityeval.model.PriceList;
import dev.sanityeval.model.Script;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.TextFiles;
import dev.sanityeval.task.Catalog;
import dev.sanityeval.task.Selection;
import dev.sanityeval.task.Task;
import dev.sanityeval.toolchain.Toolchain;
import dev.sanityeval.toolchain.Toolchains;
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

  private final Context context;
  private final Workplace workplace;
  private final EvalOptions options;
  private final Problems problems;
  private final Map<String, String> conditions = new TreeMap<>();

  private final Order order;
  private final Settings settings;
  private final List<TaskFacts> tasks = new ArrayList<>();
  private @Nullable Contestant contestant;
  private @Nullable Ruleset ruleset;
  private boolean mock;

  RunPlanner(
      Context context, Workplace workplace, Order order, Settings settings, Problems problems) {
    this.workplace = workplace;
    this.context = context;
    this.order = order;
    this.options = order.options();
    this.settings = settings;
    this.problems = problems;
    mock = options.mock() != null;
  }

  /** The other methods need this to have found no fault. */
  void check(Optional<Catalog> catalog, Function<Task, Optional<TaskFacts>> facts, Problems lacks) {
    options.checkNumbers(problems);
    ruleset = Ruleset.read(order, settings, context, problems);
    Problems own = order.where().isEmpty() ? problems : new Problems();
    contestant = choose(own, lacks).orElse(null);
    catalog
        .flatMap(found -> own.attempt(() -> select(found)))
        .orElse(List.of())
        .forEach(task -> facts.apply(task).ifPresent(tasks::add));
    checkRunners(lacks);
    if (!order.where().isEmpty()) {
      own.all()
          .forEach(fault ->
              problems.add(
                  order.where(),
                  fault.replaceFirst(
                      "^--(?=agent|model|reasoning|provider|tier|language|difficulty)", "")));
    }
    checkTerms();
  }

  /** The same, where the tasks are cases. */
  void check(CasePlanner cases, Toolchains toolchains, Problems lacks) {
    options.checkNumbers(problems);
    ruleset = Ruleset.read(order, settings, context, problems);
    mock = cases.isMock();
    contestant =
        choice(problems)
            .map(cases::readRecordings)
            .flatMap(choice ->
                contestants().choose(choice, mock ? Script.SILENT : null, problems, lacks))
            .orElse(null);
    if (contestant != null) {
      cases
          .setUp(contestant, lacks, conditions)
          .forEach(setup -> TaskFacts.of(setup, toolchains, problems).ifPresent(tasks::add));
    }
    checkTerms();
  }

  private void checkTerms() {
    if (contestant != null) {
      tasks.forEach(this::checkTask);
      checkCaps(contestant());
      ruleset().check(contestant(), context.notices(), problems);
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

  Contestant contestant() {
    return requireNonNull(contestant);
  }

  Ruleset ruleset() {
    return requireNonNull(ruleset);
  }

  /** A cap that could not be held is refused, since the user would rely on it. */
  private void checkCaps(Contestant contestant) {
    Caps any =
        options
            .runCaps()
            .over(settings.runCaps())
            .over(options.trialCaps().over(settings.trialCaps()));
    if (contestant.reach() == Contestant.Reach.DIRECT && !any.equals(Caps.NONE)) {
      problems.add(
          "agent "
              + contestant.name()
              + " does not call its model through the gateway, so no cap on cost, tokens or requests can hold. Give it a provider and a key, or leave the caps out.");
    }
    contestant
        .meteredModel()
        .filter(model ->
            any.costUsd() != null
                && PriceList.load(context.product(), settings.prices()).find(model).isEmpty())
        .ifPresent(model ->
            problems.add(
                new Cutoff.Unpriced(model).describe() + ", or name the model by its full id."));
  }

  private List<Task> select(Catalog catalog) {
    List<Task> tasks = catalog.select(options.selection());
    if (tasks.isEmpty()) {
      throw new InputException(
          "no task matches the selection (tier %s). `sanity list` shows the tasks; --tier all takes every tier."
              .formatted(options.selection().tier()));
    }
    return tasks;
  }

  /** One line for all the tasks that lack the same thing. */
  private void checkRunners(Problems lacks) {
    Map<String, List<String>> idsByLack = new TreeMap<>();
    for (TaskFacts facts : tasks) {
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
    idsByLack.forEach((lack, ids) -> lacks.add(Wording.list(ids, 3), lack));
  }

  private Optional<Contestant> choose(Problems own, Problems lacks) {
    Path file = options.mock();
    conditions.put("the --mock script", "none");
    Script script = file == null ? null : script(file);
    return choice(own)
        .flatMap(choice -> workplace.choose(contestants(), choice, script, own, lacks));
  }

  private Script script(Path file) {
    String name = context.environment().show(file);
    // A script with faults still says that no key is needed.
    Script script =
        problems
            .attempt(() -> Script.parse(TextFiles.read(file, name), name))
            .orElse(Script.SILENT);
    conditions.put("the --mock script", Blake3.of(script.fingerprint()));
    return script;
  }

  private Contestants contestants() {
    return new Contestants(settings, context.environment(), context.notices());
  }

  private Optional<Choice> choice(Problems own) {
    String agent = options.agent();
    if (agent == null) {
      own.add("--agent", "is missing. Try --agent reference, which needs no key.");
      return Optional.empty();
    }
    return Optional.of(
        new Choice(
            agent, options.model(), options.reasoning(), options.provider(), options.allowances()));
  }

  private void checkTask(TaskFacts facts) {
    Task task = facts.task();
    Toolchain toolchain = facts.toolchain();
    if (contestant().promptInArgument()
        && facts.readmeBytes() > Prompt.LONGEST_README_IN_ARGUMENT) {
      problems.add(
          task.id(),
          "its README is too long for one argument. Take {prompt} out of the agent's args, and it goes by stdin.");
    }
    if (contestant().name().equals("reference") && !facts.hasReference()) {
      problems.add(
          task.id(),
          "has no solution/ folder for agent reference to apply. Add one, or select other tasks.");
    }
    if (task.reward() != null
        && (options.legacy()
            || contestant().choice().allowances().useSkills()
            || contestant().choice().allowances().useLogin())) {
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
                              Stream.ofNullable(contestant().timeoutSeconds()))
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
    Contestant contestant = contestant();
    conditions.putAll(contestant.conditions());
    Selection selection = options.selection();
    return new RunConfig(
        Json.FORMAT_VERSION,
        contestant.name(),
        contestant.choice().model(),
        contestant.choice().reasoning(),
        mock,
        selection.tier(),
        String.join(",", selection.difficulties()),
        String.join(",", selection.languages()),
        String.join(",", selection.tasks()),
        requireNonNullElse(
            options.timeoutSeconds(),
            requireNonNullElse(contestant.timeoutSeconds(), DEFAULT_TIMEOUT_SECONDS)),
        requireNonNullElse(options.parallel(), 1),
        options.noSandbox(),
        options.legacy(),
        options.keepWorkspaces(),
        contestant.choice().allowances(),
        repeat,
        options.cases() != null
            ? 1
            : requireNonNullElse(
                options.maxAttempts(), requireNonNullElse(settings.maxAttempts(), 1)),
        options.runCaps().over(settings.runCaps()),
        options.trialCaps().over(settings.trialCaps()),
        ruleset().governance(),
        tasks.stream().map(TaskFacts::id).toList(),
        now.toString(),
        timestamp,
        context.product().build(),
        tasks.stream().map(TaskFacts::planned).toList(),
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
