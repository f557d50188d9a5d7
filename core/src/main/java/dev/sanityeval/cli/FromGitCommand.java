package dev.sanityeval.cli;

import dev.sanityeval.authoring.git.CommitOutcome;
import dev.sanityeval.authoring.git.GitImporter;
import dev.sanityeval.authoring.git.GitOptions;
import dev.sanityeval.authoring.git.MiningPlan;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sanity task from-git}. */
@Command(
    name = "from-git",
    description = {
      "Make tasks from a repository's own commits.",
      "Detects the build, and keeps the commits whose tests fail before them and pass after, newest first. The repository is only read."
    },
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "  sanity task from-git ~/shop -o shop-tasks",
      "  sanity task from-git ~/api -o api-tasks --service postgres --range v2.0..main"
    })
final class FromGitCommand implements CliCommand {
  @Parameters(
      paramLabel = "REPO",
      description = "The folder of a clone, or one project's folder in it.")
  Path repository;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      required = true,
      description = "The folder for the tasks.")
  Path output = Path.of("");

  @Option(
      names = "--range",
      paramLabel = "RANGE",
      description = "A branch, a tag or A..B. Default: HEAD.")
  String range = "HEAD";

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Stop at this many tasks. Default: 20.")
  int limit = 20;

  @Option(
      names = "--rewrite",
      paramLabel = "PROVIDER/MODEL",
      description =
          "Have this model write the prompts. It is sent each kept commit's message and diff.")
  @Nullable String rewrite;

  @Option(
      names = "--test-files",
      paramLabel = "PATTERN",
      description =
          "Which files are tests, as in a .gitignore. Repeat it for more. Default: the usual names.")
  List<String> testFiles = new ArrayList<>();

  @Option(
      names = "--test-timeout",
      paramLabel = "S",
      description = "Seconds for one run of the tests. Default: by how long they take.")
  @Nullable Integer testSeconds;

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "How often the tests must fail before and pass after. Default: 3.")
  int repeat = 3;

  @Option(
      names = "--parallel",
      paramLabel = "N",
      description = "How many commits are tried at once. Default: 1.")
  int parallel = 1;

  @Option(
      names = "--pull-requests",
      paramLabel = "FILE",
      description =
          "What `gh pr list --json` or `gh issue list --json` printed, for the prompts. Repeat it for more.")
  List<Path> pullRequests = new ArrayList<>();

  @Option(
      names = "--keep-unclear",
      description =
          "Keep commits that say too little, and tests of private names and exact wording.")
  boolean keepUnclear;

  @Option(
      names = "--dry-run",
      description = "Show what was detected and count the candidates. Runs and writes nothing.")
  boolean dryRun;

  @Mixin ProjectFlags project;
  @Mixin SandboxFlags sandbox;
  @Mixin JsonFlag json;

  @Override
  public int run(CommandContext context, Terminal terminal) throws IOException {

    Problems problems = new Problems();
    sandbox.check(problems);
    if (sandbox.none) {
      problems.add(
          "--no-sandbox",
          "commands from a repository's history run only in a sandbox. Leave this flag out.");
    }
    GitOptions options =
        new GitOptions(
            repository,
            output,
            project.options(context.environment(), problems),
            testFiles,
            testSeconds,
            range,
            limit,
            repeat,
            parallel,
            pullRequests,
            keepUnclear,
            rewrite);
    if (dryRun) {
      MiningPlan plan = MiningPlan.of(context, options, problems);
      json.print(terminal, plan, () -> show(plan, terminal));
      return ExitCode.DONE;
    }
    List<CommitOutcome> outcomes =
        GitImporter.run(context, options, problems, outcome -> show(outcome, terminal));
    String folder = context.environment().show(output);
    long kept = outcomes.stream().filter(one -> one.task() != null).count();
    String total =
        "%s in %s, from %s."
            .formatted(
                Wording.count(kept, "task"), folder, Wording.count(outcomes.size(), "commit"));
    json.print(terminal, outcomes, () -> terminal.print(total));
    if (kept < outcomes.size()) {
      terminal.info("Of the others:\n" + String.join("\n", CommitOutcome.tally(outcomes)));
    }
    terminal.info(
        "Read each README.md there, then compare agents with: sanity eval --agent A,B --tasks-dir "
            + ShellQuoting.quote(folder));
    return ExitCode.DONE;
  }

  private static void show(MiningPlan plan, Terminal terminal) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("Build tool", plan.buildTool()));
    rows.add(List.of("Toolchain", plan.language()));
    plan.runtime().forEach(runtime -> rows.add(List.of("Runtime", runtime.describe())));
    plan.services().forEach(service -> rows.add(List.of("Service", service)));
    rows.add(List.of("Tests", plan.test()));
    rows.add(List.of("Report", plan.report()));
    plan.missing().forEach(what -> rows.add(List.of("Missing", what)));
    terminal.printTable(rows);
    terminal.print(
        "\n%s among the newest %s. Only a run shows which of them are tasks."
            .formatted(
                Wording.count(plan.candidates(), "candidate"),
                Wording.count(plan.changes(), "commit")));
    if (!plan.tally().isEmpty()) {
      terminal.print("Of the others:\n" + String.join("\n", plan.tally()));
    }
  }

  private void show(CommitOutcome outcome, Terminal terminal) {
    String subject = Wording.shorten(outcome.subject(), 60);
    if (outcome.task() == null) {
      terminal.info(
          "Skipped %s \"%s\": %s"
              .formatted(outcome.commit().substring(0, 8), subject, outcome.reason()));
    } else if (json.on) {
      terminal.info("Kept " + outcome.task());
    } else {
      terminal.printCheck(true, outcome.task() + ": " + subject, List.of(), outcome.notes());
    }
  }
}
