package dev.sanityeval.cli;

import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.results.ResultsService;
import dev.sanityeval.results.compare.AgentResults;
import dev.sanityeval.support.config.ProcessEnvironment;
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

  List<AgentResults> read(ProcessEnvironment environment, Terminal terminal) throws IOException {
    List<Path> paths = typed.stream().map(environment::path).toList();
    List<AgentResults> agents = ResultsService.load(paths);
    for (Path path : paths) {
      RunStore.warnOfChangedJournals(path, environment, terminal);
    }
    return agents;
  }
}
