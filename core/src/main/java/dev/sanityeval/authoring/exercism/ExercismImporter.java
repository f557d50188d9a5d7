package dev.sanityeval.authoring.exercism;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.authoring.check.TaskChecker;
import dev.sanityeval.authoring.draft.ImportResult;
import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.authoring.draft.TaskDraft;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.eval.schedule.Scheduler;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.grading.TaskCheckResult;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries out {@code task import exercism}. */
public final class ExercismImporter {
  /** From the top of Aider's benchmark: language, exercises, practice, slug. */
  private static final int DEEPEST = 4;

  /**
   * @param languages none for all
   * @param names slugs or ids; none for all
   * @param repeat how often each reference must pass; 0 writes the tasks unchecked
   */
  public record Options(
      Path from, Path to, List<String> languages, List<String> names, int repeat) {}

  private record Found(Path folder, String language) {
    String slug() {
      return FileOps.name(FileOps.real(folder));
    }

    String id() {
      return language + "/" + slug();
    }
  }

  private final CommandContext context;
  private final Options options;

  public ExercismImporter(CommandContext context, Options options) {
    this.context = context.withTasksDir(options.to());
    this.options = options;
  }

  /**
   * @param listener hears of each exercise as it is done, from several threads
   * @throws EnvironmentException if a toolchain or the sandbox cannot be had
   */
  public List<ImportResult> run(Problems problems, Consumer<ImportResult> listener)
      throws IOException {
    Settings settings = context.settings(problems);
    if (Files.exists(options.to()) && !Files.isDirectory(options.to())) {
      problems.add("--output", show(options.to()) + " is a file. Name a folder.");
    }
    List<Found> chosen = choose(problems);
    problems.throwIfAny();

    context.notices().info("Importing " + Wording.count(chosen.size(), "exercise"));
    Toolchains toolchains = context.toolchains();
    SharedPaths shares =
        SharedPaths.resolve(settings.sandbox(), context.environment(), context.notices());
    Map<Found, ImportResult> results = new ConcurrentHashMap<>();
    try (TrialServices services =
        options.repeat() == 0
            ? null
            : TrialServices.open(context, settings, shares, false, List.of())) {
      Scheduler.each(
          chosen,
          Runtime.getRuntime().availableProcessors(),
          found -> {
            ImportResult result = bring(found, toolchains, services);
            results.put(found, result);
            listener.accept(result);
          });
    }
    return chosen.stream().map(found -> requireNonNull(results.get(found))).toList();
  }

  private List<Found> choose(Problems problems) throws IOException {
    if (!Files.isDirectory(options.from())) {
      problems.add(show(options.from()), "is not a folder. Name one that holds exercises.");
      return List.of();
    }
    List<Found> all = new ArrayList<>();
    search(options.from(), DEEPEST, all);
    if (all.isEmpty()) {
      problems.add(
          show(options.from()),
          "holds no exercise, which is a folder with %s. Name an exercise, a track, or a folder of tracks."
              .formatted(Exercise.CONFIG));
      return all;
    }
    List<String> languages = options.languages().stream().map(Task::canonicalLanguage).toList();
    List<String> known = all.stream().map(Found::language).distinct().toList();
    for (String language : languages) {
      if (!known.contains(language)) {
        problems.add(
            "--language",
            "no exercise is in \"%s\". %s".formatted(language, Wording.suggest(language, known)));
      }
    }
    all.removeIf(found -> !languages.isEmpty() && !languages.contains(found.language()));
    for (String name : options.names()) {
      List<String> names = all.stream().map(name.contains("/") ? Found::id : Found::slug).toList();
      if (!names.contains(name) && !names.isEmpty()) {
        problems.add(
            "--exercises", "there is no \"%s\". %s".formatted(name, Wording.suggest(name, names)));
      }
    }
    List<String> names = options.names();
    all.removeIf(f -> !names.isEmpty() && !names.contains(f.id()) && !names.contains(f.slug()));
    Map<String, Found> byId = new TreeMap<>();
    for (Found found : all) {
      Found duplicate = byId.put(found.id(), found);
      if (duplicate != null) {
        problems.add(
            show(found.folder()),
            "would be %s, and so would %s. Name a folder that holds just one of them."
                .formatted(found.id(), show(duplicate.folder())));
      }
    }
    return List.copyOf(byId.values());
  }

  private void search(Path folder, int depth, List<Found> all) throws IOException {
    if (Files.exists(folder.resolve(Exercise.CONFIG), NOFOLLOW_LINKS)) {
      all.add(new Found(folder, language(folder)));
    } else if (depth > 0) {
      for (Path child : FileOps.children(folder)) {
        if (Files.isDirectory(child, NOFOLLOW_LINKS) && !FileOps.name(child).startsWith(".")) {
          search(child, depth - 1, all);
        }
      }
    }
  }

  /** An exercise does not state it. It is that of the first solution file, else the track's. */
  private String language(Path folder) {
    String stub = new Problems().attempt(() -> read(folder).stubs().getFirst()).orElse("");
    Path real = FileOps.real(folder);
    int names = real.getNameCount();
    boolean inTrack = names >= DEEPEST && real.getName(names - 3).toString().equals("exercises");
    return Track.all().stream()
        .filter(track -> stub.endsWith(track.extension()))
        .map(Track::language)
        .findFirst()
        .orElse(inTrack ? real.getName(names - DEEPEST).toString() : "unknown");
  }

  private Exercise read(Path folder) {
    return Exercise.read(
        new SourceFolder(folder, show(folder)), FileOps.name(FileOps.real(folder)));
  }

  private ImportResult bring(Found found, Toolchains toolchains, @Nullable TrialServices services)
      throws IOException {
    if (Files.exists(options.to().resolve(found.id()).resolve("task.toml"))) {
      return new ImportResult(found.id(), ImportResult.Status.EXISTS, null, List.of(), List.of());
    }
    try {
      Exercise exercise = read(found.folder());
      Track track = track(found, exercise);
      try (TaskDraft draft = TaskDraft.in(options.to(), track.language(), exercise.slug())) {
        ExerciseWriter.write(exercise, track, draft);
        Task task = TaskCatalog.load(draft.tasksDir(), _ -> draft.id()).find(draft.id());
        TaskContent.load(task);
        if (services == null) {
          draft.keep();
          return new ImportResult(
              found.id(), ImportResult.Status.IMPORTED, null, List.of(), List.of());
        }
        TaskCheckResult check =
            TaskChecker.prove(services, task, toolchains.of(task), options.repeat());
        if (!check.ok()) {
          return ImportResult.leftOut(found.id(), check.faults());
        }
        draft.keep();
        return new ImportResult(
            found.id(),
            ImportResult.Status.IMPORTED,
            check.publicTests(),
            List.of(),
            check.notes());
      }
    } catch (InputException e) {
      return ImportResult.leftOut(found.id(), e.problems());
    }
  }

  private static Track track(Found found, Exercise exercise) {
    return Track.all().stream()
        .filter(track -> track.language().equals(found.language()))
        .findFirst()
        .orElseThrow(() ->
            new InputException(
                "%s is in none of the languages that can be imported: %s."
                    .formatted(
                        exercise.stubs().getFirst(),
                        Track.all().stream().map(Track::language).collect(joining(", ")))));
  }

  private String show(Path path) {
    return context.environment().show(path);
  }
}
