package dev.sanityeval.cli;

import dev.sanityeval.attest.JournalGaps;
import dev.sanityeval.compare.Contender;
import dev.sanityeval.compare.Contenders;
import dev.sanityeval.config.Environment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Parameters;

/** The folders that {@code compare} and {@code report} read. */
final class ResultFolders {
  @Parameters(
      paramLabel = "DIR",
      arity = "1..*",
      description = "A run, a plan of several, or a SanityHarness result.")
  List<String> typed;

  List<Contender> read(Environment environment, Terminal terminal) throws IOException {
    List<Path> paths = typed.stream().map(environment::path).toList();
    List<Contender> contenders = Contenders.read(paths);
    for (Path path : paths) {
      JournalGaps.warn(path, environment, terminal);
    }
    return contenders;
  }
}
