package dev.sanityeval.run;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.storage.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries out {@code eval} and {@code batch}: a new plan, or the rest of an earlier one. */
public final class Evaluation {
  /**
   * Writes the files that follow from the journals. It is called while the runs are still locked.
   */
  public interface Publisher {
    void publish(Path folder, List<RunRecord> runs) throws IOException;
  }

  /**
   * How far a plan got.
   *
   * @param stops why trials were left that could have been started
   */
  public record Ending(Path folder, List<RunRecord> runs, List<Brake.Reason> stops) {}

  private final Context context;
  private final RunListener listener;
  private final Publisher publisher;
  private final @Nullable Shard shard;
  private final Workplace workplace;

  /**
   * @param shard null for the whole plan, or for the shard that a resumed run is
   */
  public Evaluation(
      Context context,
      RunListener listener,
      Publisher publisher,
      @Nullable Shard shard,
      Workplace workplace) {
    this.shard = shard;
    this.workplace = workplace;
    this.context = context;
    this.listener = listener;
    this.publisher = publisher;
  }

  /**
   * Checks everything, and installs and starts nothing.
   *
   * @param problems the faults of the command line, to be reported with the others
   */
  public Plan dryRun(List<Order> orders, @Nullable Path output, Problems problems)
      throws IOException {
    Problems lacks = new Problems();
    Plan plan = plan(orders, output, problems, lacks);
    lacks.all().forEach(lack -> context.notices().warn("a real run would stop here: " + lack));
    return plan;
  }

  /**
   * @param output null for a new folder under eval-results
   */
  public Ending start(List<Order> orders, @Nullable Path output, Problems problems)
      throws IOException {
    Plan plan = plan(orders, output, problems, problems);
    try (Crew crew = workplace.hire(plan, output, listener)) {
      Execution execution = new Execution(plan, crew, listener);
      String agents =
          plan.runs().stream()
              .map(run -> run.config().agent())
              .distinct()
              .limit(3)
              .collect(joining("-"));
      String name =
          plan.common().timestamp()
              + "-"
              + Wording.shorten(agents, 100).replaceAll("[^\\w.-]", "-");
      Path path =
          output != null
              ? output
              : RunFolder.claim(context.environment().path(Context.RESULTS_FOLDER), name);
      try (PlanFolder folder = PlanFolder.create(path, plan)) {
        return finish(execution, folder);
      }
    }
  }

  /** An earlier plan, with only the trials that are still to do. */
  public Plan dryResume(Path path, List<Order> flags, Problems problems) throws IOException {
    List<RunRecord> runs = RunRecord.readAll(path);
    return replan(runs, flags, problems, new Problems()).remainderOf(runs);
  }

  /**
   * @param flags what the command line says again, or anew
   */
  public Ending resume(Path path, List<Order> flags, Problems problems) throws IOException {
    Path parent = Trees.real(path).getParent();
    if (parent != null
        && PlanFile.isIn(parent)
        && PlanFile.runsIn(parent).contains(Trees.real(path))) {
      // The plan's caps, comparison and attestation cover all its runs.
      problems.add(
          "--resume",
          "this run belongs to a plan. Resume the plan: " + context.environment().show(parent));
    }
    problems.throwIfAny();
    try (PlanFolder folder = PlanFolder.reopen(path)) {
      Plan plan = replan(folder.records(), flags, problems, problems);
      try (Crew crew = workplace.hire(plan, path, listener)) {
        return finish(new Execution(plan, crew, listener), folder);
      }
    }
  }

  private Ending finish(Execution execution, PlanFolder folder) throws IOException {
    List<Brake.Reason> stops = execution.run(folder);
    List<RunRecord> runs = folder.records();
    publisher.publish(folder.path(), runs);
    return new Ending(folder.path(), runs, stops);
  }

  private Plan plan(List<Order> orders, @Nullable Path output, Problems problems, Problems lacks)
      throws IOException {
    if (output != null) {
      RunFolder.objection(output).ifPresent(objection -> problems.add("--output", objection));
    }
    Plan whole = plan(context, orders, problems, lacks);
    return shard == null ? whole : shard.of(whole);
  }

  private Plan plan(Context from, List<Order> orders, Problems problems, Problems lacks)
      throws IOException {
    return workplace.place(
        new Planner(from, workplace, problems).plan(orders, lacks),
        orders.getFirst().options().parallel());
  }

  private Plan replan(List<RunRecord> saved, List<Order> flags, Problems problems, Problems lacks)
      throws IOException {
    List<List<RunRecord>> entrants = RunRecord.byEntrant(saved);
    List<Order> orders = new ArrayList<>();
    for (List<RunRecord> repeats : entrants) {
      Order given = flags.get(flags.size() == entrants.size() ? orders.size() : 0);
      if ((flags.size() > 1 && flags.size() != entrants.size())
          || requireNonNullElse(given.repeats(), repeats.size()) != repeats.size()) {
        throw new InputException(
            "--resume: the agents or the repeats differ from those that the run began with. Leave those flags out, or start a new run.");
      }
      orders.add(new Order(given.options().over(repeats.getFirst().config()), repeats.size(), ""));
    }
    Shard part = saved.getFirst().config().shard();
    if (shard != null && !shard.equals(part)) {
      problems.add(
          "--shard",
          "the run is " + (part == null ? "no shard" : "shard " + part) + ". Leave the flag out.");
    }
    Plan whole = plan(original(saved.getFirst().config().sources()), orders, problems, lacks);
    Plan plan = part == null ? whole : part.of(whole);
    for (Plan.Run run : plan.runs()) {
      for (String change : saved.get(run.index()).config().changesIn(run.config())) {
        problems.add("--resume", change + " since the run began. Put it back, or start a new run.");
      }
    }
    problems.throwIfAny();
    return plan;
  }

  private Context original(RunConfig.Sources sources) {
    Path workingDir = Path.of(sources.workingDir());
    return new Context(
        Files.isDirectory(workingDir)
            ? context.environment().in(workingDir)
            : context.environment(),
        context.product(),
        context.processes(),
        context.notices(),
        context.clock(),
        given(context.configFile(), sources.configFile()),
        given(context.tasksDir(), sources.tasksDir()),
        context.sandbox() != null ? context.sandbox() : sources.sandboxFlag());
  }

  private static @Nullable Path given(@Nullable Path flag, @Nullable String saved) {
    return flag != null || saved == null ? flag : Path.of(saved);
  }
}
