package dev.sanityeval.environment;

import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskIndex;
import dev.sanityeval.domain.task.TaskListing;
import dev.sanityeval.domain.task.TaskSelection;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.cache.Conda;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.config.SettingsLoader;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Installation;
import dev.sanityeval.support.process.Processes;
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
public record CommandContext(
    ProcessEnvironment environment,
    Installation installation,
    Processes processes,
    Notices notices,
    Clock clock,
    @Nullable Path configFile,
    @Nullable Path tasksDir,
    @Nullable SandboxKind sandbox) {

  public static final String TASKS_FOLDER = "tasks";
  public static final String RESULTS_FOLDER = "eval-results";

  public Settings settings(Problems problems) {
    return new SettingsLoader(environment, installation).load(configFile, sandbox, problems);
  }

  /** For a command that needs no setting, and still reports errors in the user's files. */
  public void checkSettings(Problems problems) {
    new SettingsLoader(environment, installation).check(configFile, problems);
  }

  public Settings settings() {
    Problems problems = new Problems();
    Settings settings = settings(problems);
    problems.throwIfAny();
    return settings;
  }

  public TaskCatalog catalog() {
    mentionLocalTasks();
    return readCatalog();
  }

  /** What a table shows of the selected tasks. */
  public List<TaskListing> listings(TaskSelection selection) {
    mentionLocalTasks();
    Optional<TaskIndex> index = tasksDir == null ? TaskIndex.builtIn() : Optional.empty();
    return index.orElseGet(() -> TaskIndex.of(readCatalog())).select(selection);
  }

  private void mentionLocalTasks() {
    Path local = environment.path(TASKS_FOLDER);
    if (tasksDir == null
        && TaskCatalog.hasTasks(local)
        && !installation.ownFiles().contains(FileOps.real(local))) {
      notices.info("Using the built-in tasks. For those in ./tasks, add --tasks-dir tasks");
    }
  }

  private TaskCatalog readCatalog() {
    return tasksDir == null
        ? TaskCatalog.load(installation.data("tasks"), Path::toString)
        : TaskCatalog.load(tasksDir, environment::show);
  }

  public CommandContext withTasksDir(Path other) {
    return new CommandContext(
        environment, installation, processes, notices, clock, configFile, other, sandbox);
  }

  public CommandContext in(ProcessEnvironment other) {
    return new CommandContext(
        other, installation, processes, notices, clock, configFile, tasksDir, sandbox);
  }

  public CommandContext withProcesses(Processes other) {
    return new CommandContext(
        environment, installation, other, notices, clock, configFile, tasksDir, sandbox);
  }

  public Toolchains toolchains() throws IOException {
    return new Toolchains(installation, environment, tasksDir);
  }

  public CacheFolder cache(Settings settings) {
    return new CacheFolder(settings.cacheDir(), processes, notices);
  }

  public Conda conda(CacheFolder cache) {
    return new Conda(cache, environment, processes, notices);
  }

  /** Local time, formatted for folder names. */
  public String timestamp() {
    return DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HHmmss", Locale.ROOT)
        .format(LocalDateTime.now(clock));
  }

  public Instant now() {
    return clock.instant().truncatedTo(ChronoUnit.SECONDS);
  }
}
