package dev.sanityeval.cli;

import dev.sanityeval.authoring.git.CommitOutcome;
import dev.sanityeval.authoring.git.GitImporter;
import dev.sanityeval.authoring.git.GitOptions;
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
      "Keeps those whose tests fail before them and pass after, newest first. The repository is only read."
    },
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "  sanity task from-git ~/shop --test \"npm test\" -o shop-tasks",
      "  sanity task from-git ~/api --test \"go test ./...\" -o api-tasks \\",
      "      --setup \"go mod download\" --range v2.0..main"
    })
final class FromGitCommand implements CliCommand {
  @Parameters(
      paramLabel = "REPO",
      description = "The folder of a clone, or one project's folder in it.")
  Path repository;

  @Option(
      names = "--test",
      paramLabel = "CMD",
      required = true,
      description = "The command that runs the tests.")
  String test = "";

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      required = true,
      description = "The folder for the tasks.")
  Path output = Path.of("");

  @Option(
      names = "--setup",
      paramLabel = "CMD",
      description = "Fetches dependencies, once for each task, in a sandbox with the network.")
  @Nullable String setup;

  @Option(
      names = "--setup-output",
      paramLabel = "PATH",
      description =
          "A file or folder that it leaves in the workspace. Default: the toolchain's, such as node_modules.")
  List<String> setupOutputs = new ArrayList<>();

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
      names = {"--language", "--lang"},
      paramLabel = "NAME",
      description = "The toolchain. Default: by the test command, else by the files.")
  @Nullable String language;

  @Option(
      names = "--report",
      paramLabel = "FORMAT",
      description = "tap, junit-xml, go, libtest or exit-code. Default: by the test command.")
  @Nullable String report;

  @Option(
      names = "--report-file",
      paramLabel = "PATH",
      description = "Where the test command writes its report.")
  @Nullable String reportFile;

  @Option(
      names = "--test-files",
      paramLabel = "PATTERN",
      description =
          "Which files are tests, as in a .gitignore. Repeat it for more. Default: the usual names.")
  List<String> testFiles = new ArrayList<>();

  @Option(
      names = "--test-timeout",
      paramLabel = "S",
      description = "Seconds for one run of the tests. Default: harness.default_timeout.")
  @Nullable Integer testSeconds;

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "How often the tests must fail before and pass after. Default: 3.")
  int repeat = 3;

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
            test,
            language,
            report,
            reportFile,
            testFiles,
            setup,
            setupOutputs,
            testSeconds,
            range,
            limit,
            repeat,
            rewrite);
    List<CommitOutcome> outcomes =
        GitImporter.run(context, options, problems, outcome -> show(outcome, terminal));
    String folder = context.environment().show(output);
    long kept = outcomes.stream().filter(one -> one.task() != null).count();
    String total =
        "%s in %s, from %s."
            .formatted(
                Wording.count(kept, "task"), folder, Wording.count(outcomes.size(), "commit"));
    json.print(terminal, outcomes, () -> terminal.print(total));
    terminal.info(
        "Read each README.md there, then compare agents with: sanity eval --agent A,B --tasks-dir "
            + ShellQuoting.quote(folder));
    return ExitCode.DONE;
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
