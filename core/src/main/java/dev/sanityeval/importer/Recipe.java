package dev.sanityeval.importer;

import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Notices;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.process.Shell;
import dev.sanityeval.shell.ShellLine;
import dev.sanityeval.shell.Unclear;
import dev.sanityeval.shell.Word;
import dev.sanityeval.task.ReportFormat;
import dev.sanityeval.task.Setup;
import dev.sanityeval.toolchain.Toolchain;
import dev.sanityeval.toolchain.Toolchains;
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
record Recipe(
    Toolchain toolchain,
    List<String> command,
    @Nullable ReportFormat report,
    @Nullable Setup setup,
    GitOptions options) {

  /**
   * @param paths the files of the newest commit, which decide where the command does not
   * @throws InputException if no toolchain fits
   */
  static Recipe of(GitOptions options, Toolchains toolchains, Set<String> paths, Notices notices) {
    List<String> command = words(options.test());
    Toolchain toolchain =
        options.language() == null
            ? guess(command, toolchains, paths)
            : toolchains.named(options.language());
    ReportFormat report = null;
    if (options.report() != null) {
      report = format(options.report());
    } else if (options.reportFile() != null) {
      report = ReportFormat.JUNIT_XML;
    } else if (toolchain.runnerFor(command).isEmpty()) {
      report = ReportFormat.EXIT_CODE;
      notices.warn(
          ("toolchain %s cannot get a report of each test from this command, so its exit code decides,"
                  + " which is easier to fake. Call the runner itself, with no shell syntax, or give --report")
              .formatted(toolchain.name()));
    }
    return new Recipe(toolchain, command, report, setup(options, toolchain), options);
  }

  private static List<String> words(String line) {
    List<String> byShell = List.of("sh", "-c", line);
    try {
      return ShellLine.words(line)
          .filter(words -> !words.isEmpty() && words.stream().allMatch(Word::isKnown))
          .map(words -> words.stream().map(Word::value).toList())
          .orElse(byShell);
    } catch (Unclear _) {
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

  private static ReportFormat format(String typed) {
    List<String> labels = Stream.of(ReportFormat.values()).map(ReportFormat::label).toList();
    return Stream.of(ReportFormat.values())
        .filter(format -> format.label().equalsIgnoreCase(typed.strip()))
        .findFirst()
        .orElseThrow(() ->
            new InputException(
                "--report: \"%s\" is no format. %s"
                    .formatted(typed, Wording.suggest(typed, labels))));
  }

  private static @Nullable Setup setup(GitOptions options, Toolchain toolchain) {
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
      script += outputs.isEmpty() ? "" : " || exit\nmkdir -p " + Shell.join(outputs);
    }
    return new Setup(List.of("sh", "-c", script), null, outputs);
  }

  /** Adds the keys that follow a task's name. */
  TomlText describe(TomlText toml) {
    if (options.testSeconds() != null) {
      toml.put("timeout", options.testSeconds().longValue());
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
    return toml;
  }
}
