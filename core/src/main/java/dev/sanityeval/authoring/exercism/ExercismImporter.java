package dev.sanityeval.authoring.exercism;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.authoring.check.TaskChecker;
import dev.sanityeval.authoring.draft.ImportResult;
import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.authoring.draft.TaskDraft;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.CommandContext;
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
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@code task import exercism}.
 *
 * @param languages none for all
 * @param names slugs or ids; none for all
 * @param repeat how often each reference must pass; 0 writes the tasks unchecked
 */
public record ExercismImporter(
    CommandContext context,
    Path from,
    Path to,
    List<String> languages,
    List<String> names,
    int repeat) {
  /** From the top of Aider's benchmark: language, exercises, practice, slug. */
  private static final int MAX_DEPTH = 4;

  private record Found(Path folder, String language) {
    String slug() {
      return FileOps.name(FileOps.real(folder));
    }

    String id() {
      return language + "/" + slug();
    }
  }

  public ExercismImporter {
    context = context.withTasksDir(to);
  }

  /**
   * @param listener is called as each exercise is done, from several threads
   * @throws EnvironmentException if a toolchain or the sandbox is unavailable
   */
  public List<ImportResult> run(Problems problems, Consumer<ImportResult> listener)
      throws IOException {
    Settings settings = context.settings(problems);
    if (Files.exists(to) && !Files.isDirectory(to)) {
      problems.add("--output", show(to) + " is a file. Name a folder.");
    }
    List<Found> chosen = choose(problems);
    problems.throwIfAny();

    context.notices().info("Importing " + Wording.count(chosen.size(), "exercise"));
    Toolchains toolchains = context.toolchains();
    Map<Found, ImportResult> results = new ConcurrentHashMap<>();
    try (TrialServices services =
        repeat == 0 ? null : TrialServices.open(context, settings, false)) {
      Scheduler.each(
          chosen,
          Runtime.getRuntime().availableProcessors(),
          found -> {
            ImportResult result = importExercise(found, toolchains, services);
            results.put(found, result);
            listener.accept(result);
          });
    }
    return chosen.stream().map(found -> requireNonNull(results.get(found))).toList();
  }

  private List<Found> choose(Problems problems) throws IOException {
    if (!Files.isDirectory(from)) {
      problems.add(show(from), "is not a folder. Name one that holds exercises.");
      return List.of();
    }
    List<Found> all = new ArrayList<>();
    Predicate<Path> isExercise = dir -> Files.exists(dir.resolve(Exercise.CONFIG), NOFOLLOW_LINKS);
    for (Path folder : SourceFolder.search(from, MAX_DEPTH, isExercise)) {
      all.add(new Found(folder, language(folder)));
    }
    if (all.isEmpty()) {
      problems.add(
          show(from),
          "holds no exercise, which is a folder with %s. Name an exercise, a track, or a folder of tracks."
              .formatted(Exercise.CONFIG));
      return all;
    }
    List<String> wanted = languages.stream().map(Task::canonicalLanguage).toList();
    List<String> known = all.stream().map(Found::language).distinct().toList();
    for (String language : wanted) {
      if (!known.contains(language)) {
        String hint = Wording.suggest(language, known);
        problems.add("--language", "no exercise is in \"%s\". %s".formatted(language, hint));
      }
    }
    all.removeIf(found -> !wanted.isEmpty() && !wanted.contains(found.language()));
    for (String name : names) {
      List<String> valid = all.stream().map(name.contains("/") ? Found::id : Found::slug).toList();
      if (!valid.contains(name) && !valid.isEmpty()) {
        problems.add(
            "--exercises", "there is no \"" + name + "\". " + Wording.suggest(name, valid));
      }
    }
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

  /** The language of the first solution file, or else the name of the track's folder. */
  private String language(Path folder) {
    String stub = new Problems().attempt(() -> read(folder).stubs().getFirst()).orElse("");
    Path real = FileOps.real(folder);
    int depth = real.getNameCount();
    boolean inTrack = depth >= MAX_DEPTH && real.getName(depth - 3).toString().equals("exercises");
    return Stream.of(Track.values())
        .filter(track -> stub.endsWith(track.extension))
        .map(Track::language)
        .findFirst()
        .orElse(inTrack ? real.getName(depth - MAX_DEPTH).toString() : "unknown");
  }

  private Exercise read(Path folder) {
    return Exercise.read(new SourceFolder(folder, show(folder)));
  }

  private ImportResult importExercise(
      Found found, Toolchains toolchains, @Nullable TrialServices services) throws IOException {
    if (TaskDraft.exists(to, found.id())) {
      return ImportResult.exists(found.id());
    }
    try {
      Exercise exercise = read(found.folder());
      Track track = track(found, exercise);
      try (TaskDraft draft = TaskDraft.in(to, track.language(), found.slug())) {
        exercise.writeTo(track, draft);
        TaskContent content = draft.load();
        if (services == null) {
          draft.keep();
          return ImportResult.imported(found.id(), null, List.of());
        }
        TaskCheckResult check =
            TaskChecker.check(services, content, toolchains.of(content.task()), repeat);
        if (!check.ok()) {
          return ImportResult.leftOut(found.id(), check.faults());
        }
        draft.keep();
        return ImportResult.imported(found.id(), check.publicTests(), check.notes());
      }
    } catch (InputException e) {
      return ImportResult.leftOut(found.id(), e.problems());
    }
  }

  private static Track track(Found found, Exercise exercise) {
    List<String> known = Stream.of(Track.values()).map(Track::language).toList();
    if (!known.contains(found.language())) {
      throw new InputException(
          "%s is in none of the languages that can be imported: %s."
              .formatted(exercise.stubs().getFirst(), String.join(", ", known)));
    }
    return Track.valueOf(found.language().toUpperCase(Locale.ROOT));
  }

  private String show(Path path) {
    return context.environment().show(path);
  }
}
