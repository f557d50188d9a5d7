package dev.sanityeval.run;

import dev.sanityeval.cache.CacheFolder;
import dev.sanityeval.cache.Conda;
import dev.sanityeval.config.Environment;
import dev.sanityeval.config.SandboxKind;
import dev.sanityeval.config.Settings;
import dev.sanityeval.config.SettingsLoader;
import dev.sanityeval.problem.Notices;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.process.Processes;
import dev.sanityeval.storage.Product;
import dev.sanityeval.storage.Trees;
import dev.sanityeval.task.Catalog;
import dev.sanityeval.task.Listing;
import dev.sanityeval.task.Selection;
import dev.sanityeval.task.TaskIndex;
import dev.sanityeval.toolchain.Toolchains;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What every command starts from.
 *
 * @param configFile {@code --config}
 * @param tasksDir {@code --tasks-dir}
 * @param sandbox {@code --sandbox}
 */
public record Context(
    Environment environment,
    Product product,
    Processes processes,
    Notices notices,
    Clock clock,
    @Nullable Path configFile,
    @Nullable Path tasksDir,
    @Nullable SandboxKind sandbox) {

  public static final String TASKS_FOLDER = "tasks";
  public static final String RESULTS_FOLDER = "eval-results";

  public Settings settings(Problems problems) {
    return new SettingsLoader(environment, product).load(configFile, sandbox, problems);
  }

  /** For a command that needs no setting, and still reports the faults of the user's files. */
  public void checkSettings(Problems problems) {
    new SettingsLoader(environment, product).check(configFile, problems);
  }

  public Settings settings() {
    Problems problems = new Problems();
    Settings settings = settings(problems);
    problems.throwIfAny();
    return settings;
  }

  public Catalog catalog() {
    mentionLocalTasks();
    return readCatalog();
  }

  /** What a table shows of the selected tasks. */
  public List<Listing> listings(Selection selection) {
    mentionLocalTasks();
    Optional<TaskIndex> index = tasksDir == null ? TaskIndex.builtIn() : Optional.empty();
    return index.orElseGet(() -> TaskIndex.of(readCatalog())).select(selection);
  }

  private void mentionLocalTasks() {
    Path local = environment.path(TASKS_FOLDER);
    if (tasksDir == null
        && Catalog.hasTasks(local)
        && !product.ownFiles().contains(Trees.real(local))) {
      notices.info("Using the built-in tasks. For those in ./tasks, add --tasks-dir tasks");
    }
  }

  private Catalog readCatalog() {
    return tasksDir == null
        ? Catalog.load(product.data("tasks"), Path::toString)
        : Catalog.load(tasksDir, environment::show);
  }

  public Context withTasksDir(Path other) {
    return new Context(environment, product, processes, notices, clock, configFile, other, sandbox);
  }

  public Context in(Environment other) {
    return new Context(other, product, processes, notices, clock, configFile, tasksDir, sandbox);
  }

  public Context withProcesses(Processes other) {
    return new Context(environment, product, other, notices, clock, configFile, tasksDir, sandbox);
  }

  public Toolchains toolchains() throws IOException {
    return new Toolchains(product, environment, tasksDir);
  }

  public CacheFolder cache(Settings settings) {
    return new CacheFolder(settings.cacheDir(), processes, notices);
  }

  public Conda conda(CacheFolder cache) {
    return new Conda(cache, environment, processes, notices);
  }

  /** Local time, as it stands in the names of folders. */
  public String timestamp() {
    return DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HHmmss", Locale.ROOT)
        .format(LocalDateTime.now(clock));
  }

  public Instant now() {
    return clock.instant().truncatedTo(ChronoUnit.SECONDS);
  }
}
