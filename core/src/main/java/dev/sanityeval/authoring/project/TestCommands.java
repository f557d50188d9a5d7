package dev.sanityeval.authoring.project;

import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.shell.ShellAnalyzer;
import dev.sanityeval.support.shell.ShellWord;
import dev.sanityeval.support.shell.UnanalyzableException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/** Reads a test command as a person typed it. */
final class TestCommands {
  private TestCommands() {}

  static List<String> words(String line) {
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

  static Toolchain guessToolchain(List<String> command, Toolchains toolchains, FileTree tree) {
    List<String> inside = List.of(String.join(" ", command).split("[\\s;&|()]+"));
    ToIntFunction<Toolchain> fit =
        toolchain -> toolchain.runnerFor(command).map(runner -> runner.words().size()).orElse(0);
    Predicate<Toolchain> mentioned =
        toolchain -> toolchain.runners().stream().anyMatch(r -> inside.containsAll(r.words()));
    ToLongFunction<Toolchain> files = toolchain -> filesIn(toolchain, tree);
    return toolchains.names().stream()
        .map(toolchains::named)
        .filter(mentioned.or(toolchain -> files.applyAsLong(toolchain) > 0))
        .max(Comparator.comparingInt(fit).thenComparing(mentioned::test).thenComparingLong(files))
        .orElseThrow(() ->
            new InputException(
                "--test: neither this command nor the files tell the language. Give --language, one of: %s."
                    .formatted(String.join(", ", toolchains.names()))));
  }

  static long filesIn(Toolchain toolchain, FileTree tree) {
    return tree.paths().stream().map(Path::of).filter(toolchain.sources()::isCode).count();
  }
}
