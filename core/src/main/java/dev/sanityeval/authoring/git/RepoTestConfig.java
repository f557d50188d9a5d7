package dev.sanityeval.authoring.git;

import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.support.shell.ShellAnalyzer;
import dev.sanityeval.support.shell.ShellWord;
import dev.sanityeval.support.shell.UnanalyzableException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a repository's tests are run, and so what all of its tasks have in common.
 *
 * @param report null where the toolchain knows the command
 */
record RepoTestConfig(
    Toolchain toolchain,
    List<String> command,
    @Nullable TestReportFormat report,
    @Nullable SetupCommand setup,
    GitOptions options) {

  /**
   * @param paths the files of the newest commit, which decide the language if the command does not
   * @throws InputException if no toolchain fits
   */
  static RepoTestConfig of(
      GitOptions options, Toolchains toolchains, Set<String> paths, Notices notices) {
    List<String> command = words(options.test());
    Toolchain toolchain =
        options.language() == null
            ? guess(command, toolchains, paths)
            : toolchains.named(options.language());
    TestReportFormat report = null;
    if (options.report() != null) {
      report = format(options.report());
    } else if (options.reportFile() != null) {
      report = TestReportFormat.JUNIT_XML;
    } else if (toolchain.runnerFor(command).isEmpty()) {
      report = TestReportFormat.EXIT_CODE;
      notices.warn(
          ("toolchain %s cannot get a report of each test from this command, so its exit code decides,"
                  + " which is easier to fake. Call the runner itself, with no shell syntax, or give --report")
              .formatted(toolchain.name()));
    }
    return new RepoTestConfig(toolchain, command, report, setup(options, toolchain), options);
  }

  private static List<String> words(String line) {
    List<String> byShell = List.of("sh", "-c", line);
    try {
      return ShellAnalyzer.words(line)
          .filter(words -> !words.isEmpty() && words.stream().allMatch(ShellWord::isKnown))
          .map(words -> words.stream().map(ShellWord::value).toList())
          .orElse(byShell);
    } catch (UnanalyzableException _) {
      return byShell;
    }
  }

  private static Toolchain guess(List<String> command, Toolchains toolchains, Set<String> paths) {
    List<String> inside = List.of(String.join(" ", command).split("[\\s;&|()]+"));
    ToIntFunction<Toolchain> fit =
        toolchain -> toolchain.runnerFor(command).map(runner -> runner.words().size()).orElse(0);
    Predicate<Toolchain> mentioned =
        toolchain -> toolchain.runners().stream().anyMatch(r -> inside.containsAll(r.words()));
    ToLongFunction<Toolchain> files =
        toolchain -> paths.stream().map(Path::of).filter(toolchain.sources()::isCode).count();
    return toolchains.names().stream()
        .map(toolchains::named)
        .filter(mentioned.or(toolchain -> files.applyAsLong(toolchain) > 0))
        .max(Comparator.comparingInt(fit).thenComparing(mentioned::test).thenComparingLong(files))
        .orElseThrow(() ->
            new InputException(
                "--test: neither this command nor the files tell the language. Give --language, one of: %s."
                    .formatted(String.join(", ", toolchains.names()))));
  }

  private static TestReportFormat format(String typed) {
    List<String> labels =
        Stream.of(TestReportFormat.values()).map(TestReportFormat::label).toList();
    for (TestReportFormat format : TestReportFormat.values()) {
      if (format.label().equalsIgnoreCase(typed.strip())) {
        return format;
      }
    }
    throw new InputException(
        "--report", "\"%s\" is not a format. %s".formatted(typed, Wording.suggest(typed, labels)));
  }

  private static @Nullable SetupCommand setup(GitOptions options, Toolchain toolchain) {
    String script = options.setup();
    if (script == null) {
      return null;
    }
    List<String> outputs = options.setupOutputs();
    if (outputs.isEmpty()) {
      outputs =
          toolchain.runners().stream()
              .flatMap(runner -> Stream.ofNullable(runner.setup()))
              .flatMap(setup -> setup.outputs().stream())
              .distinct()
              .toList();
      // A commit with no dependency leaves no such folder.
      script += outputs.isEmpty() ? "" : " || exit\nmkdir -p " + ShellQuoting.join(outputs);
    }
    return new SetupCommand(List.of("sh", "-c", script), null, outputs);
  }

  /** Adds the keys that follow a task's name. */
  void describe(TomlWriter toml) {
    if (options.testSeconds() != null) {
      toml.put("timeout", options.testSeconds().doubleValue());
    }
    toml.table("validation").command(command);
    if (report != null) {
      toml.put("report", report.label());
    }
    if (options.reportFile() != null) {
      toml.put("report_file", options.reportFile());
    }
    if (setup != null) {
      toml.table("setup").command(setup.command()).put("outputs", setup.outputs());
    }
  }
}
