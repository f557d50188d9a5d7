package dev.sanityeval.cli;

import dev.sanityeval.domain.run.CaseOptions;
import dev.sanityeval.domain.run.TaskOptions;
import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.plan.RunOptions;
import dev.sanityeval.eval.plan.RunRequest;
import dev.sanityeval.support.errors.Problems;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sanity test}. */
@Command(
    name = "test",
    description = "Check an agent's behaviour with YAML cases, against a mock or a live model.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "  sanity test examples/cases",
      "  sanity test cases --tag smoke --mode live --model anthropic/MODEL",
      "  sanity test cases --record --agent claude --model MODEL"
    })
final class TestCommand implements CliCommand.CollectsProblems {
  @Parameters(
      paramLabel = "PATH",
      arity = "0..*",
      description = "A case file, or a folder of them.")
  List<Path> paths = new ArrayList<>();

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description = "mock, which needs no key and is the default, or live.")
  @Nullable String mode;

  @Option(names = "--id", paramLabel = "ID", split = ",", description = "Only these cases.")
  List<String> ids = new ArrayList<>();

  @Option(
      names = "--tag",
      paramLabel = "TAG",
      split = ",",
      description = "Only cases with one of these tags.")
  List<String> tags = new ArrayList<>();

  @Option(
      names = "--agent",
      paramLabel = "A[,B]",
      description = "Agents that use the gateway. Default: native.")
  @Nullable String agent;

  @Mixin ModelFlags models;

  @Option(
      names = "--record",
      description = "Run live, and save each case's answers for mock mode to replay.")
  boolean record;

  @Option(
      names = "--judge-model",
      paramLabel = "PROVIDER/MODEL",
      description = "The model that grades rubrics. Default: the agent's model.")
  @Nullable String judgeModel;

  @Option(
      names = "--latency-scale",
      paramLabel = "FACTOR",
      description = "Multiply the latency limits, for a slow provider or proxy.")
  @Nullable Double latencyScale;

  @Mixin PlanFlags flags;

  @Override
  public int run(CommandContext context, Terminal terminal, Problems problems) throws IOException {

    if (paths.isEmpty() && flags.resume == null) {
      problems.add("name a case file, or a folder of them, as in `sanity test examples/cases`.");
      problems.throwIfAny();
    }
    if (latencyScale != null && !(latencyScale > 0 && latencyScale <= 1000)) {
      problems.add("--latency-scale", "must be above 0, and at most 1000.");
    }
    List<String> files = paths.stream().map(Path::toString).toList();
    var cases = new CaseOptions(files, mode(problems), ids, tags, record, latencyScale, judgeModel);
    String agents = agent == null && flags.resume == null ? "native" : agent;
    RunOptions options = flags.options(agents, models, TaskOptions.NONE, cases, context, problems);
    return new PlanRunner(flags, context, terminal)
        .run(RunRequest.split(options, flags.repeat, problems), problems);
  }

  private @Nullable CaseMode mode(Problems problems) {
    if (mode == null) {
      return null;
    }
    Optional<CaseMode> named =
        Stream.of(CaseMode.values())
            .filter(one -> one.label().equalsIgnoreCase(mode.strip()))
            .findFirst();
    if (named.isEmpty()) {
      problems.add("--mode", "\"" + mode + "\" is not a mode. Use mock or live.");
    } else if (record && named.get() == CaseMode.MOCK) {
      problems.add("--record", "saves a live run. Use --mode live.");
      return CaseMode.LIVE;
    }
    return named.orElse(null);
  }
}
