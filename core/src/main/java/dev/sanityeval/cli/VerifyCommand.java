package dev.sanityeval.cli;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.results.ResultsService;
import dev.sanityeval.results.attest.KeyFingerprint;
import dev.sanityeval.results.attest.Verification;
import dev.sanityeval.results.attest.Verification.Kind;
import dev.sanityeval.results.attest.Verifier;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sanity verify}. */
@Command(
    name = "verify",
    description = "Check a run's folder: every file's hash, the totals and the signature.",
    sortOptions = false,
    footer = {
      "  sanity verify DIR --signer sha256:HEX",
      "  sanity verify DIR --regrade --tasks-dir tasks"
    })
final class VerifyCommand implements CliCommand.CollectsProblems {
  @Parameters(
      paramLabel = "DIR",
      description = "A run, a plan of several, or a SanityHarness result.")
  Path folder;

  @Option(
      names = "--signer",
      paramLabel = "FINGERPRINT",
      description = "Fail unless this key signed it.")
  @Nullable String signer;

  @Option(
      names = "--regrade",
      description = "Grade the stored solutions again, and compare with the journal.")
  boolean regrade;

  @Option(
      names = "--cases",
      paramLabel = "PATH",
      description = "A file or folder with the cases that `sanity test` ran. May be repeated.")
  List<Path> cases = new ArrayList<>();

  @Mixin SandboxFlags sandbox;
  @Mixin JsonFlag json;

  @Override
  public int run(CommandContext context, Terminal terminal, Problems problems) throws IOException {
    sandbox.check(problems);
    KeyFingerprint pinned = pinned(signer, problems);
    problems.throwIfAny();
    Verification outcome =
        ResultsService.verify(
            context, folder, new Verifier.Options(pinned, regrade, sandbox.none, cases));
    if (json.on) {
      terminal.printJson(outcome);
    } else {
      printFindings(outcome, terminal);
      printVerdict(outcome, terminal);
    }
    if (outcome.ok()) {
      return ExitCode.DONE;
    }
    return outcome.hasOnly(Kind.CANNOT_GRADE) ? ExitCode.ENVIRONMENT : ExitCode.CHECK_FAILED;
  }

  /** What {@code --signer} names; null if it is missing or invalid. */
  static @Nullable KeyFingerprint pinned(@Nullable String typed, Problems problems) {
    KeyFingerprint pinned = typed == null ? null : KeyFingerprint.parse(typed).orElse(null);
    if (typed != null && pinned == null) {
      problems.add(
          "--signer",
          "is not a fingerprint. Give sha256: and all 64 hex digits, as you got them from the signer.");
    }
    return pinned;
  }

  private void printFindings(Verification outcome, Terminal terminal) {
    for (Verification.Finding finding : outcome.findings()) {
      String kind = Wording.nameOf(finding.kind()).replace('_', ' ');
      terminal.print(Wording.oneLine(kind + ": " + finding.file() + " (" + finding.detail() + ")"));
    }
    outcome.notes().forEach(note -> terminal.print("note: " + Wording.oneLine(note)));
    // Do not name the signer of a folder that failed: that would look like an endorsement.
    if (outcome.hasOnly(Kind.DIFFERS, Kind.NOT_REGRADED, Kind.CANNOT_GRADE)) {
      if (outcome.signer() != null) {
        terminal.print(
            "Signed by " + outcome.signer() + (signer == null ? "" : ", as --signer asks") + ".");
      } else {
        outcome.runs().stream()
            .filter(run -> run.signer() != null)
            .forEach(run -> terminal.print(run.folder() + ": signed by " + run.signer() + "."));
      }
    }
    Verification.Regrade counts = outcome.regrade();
    if (counts != null) {
      terminal.print(
          "The regrade confirmed %d of %s%s."
              .formatted(
                  counts.confirmed(),
                  Wording.count(counts.trials(), "trial"),
                  counts.untested() == 0
                      ? ""
                      : "; " + counts.untested() + " had no test result to confirm"));
    }
  }

  private static void printVerdict(Verification outcome, Terminal terminal) {
    int runs = outcome.runs().size();
    int findings = outcome.findings().size();
    if (outcome.ok()) {
      String files = outcome.files() + " files" + (runs > 1 ? " of " + runs + " runs" : "");
      String source = runs == 0 ? "the results." : "the journal.";
      String rest = ": " + files + " match their hashes, and the totals follow from " + source;
      terminal.print(Terminal.Tone.GOOD, "OK", rest);
    } else if (outcome.hasOnly(Kind.CANNOT_GRADE)) {
      String rest =
          ": this machine could not grade %s. Fix that (-v shows the logs), or regrade on another."
              .formatted(Wording.count(findings, "trial"));
      terminal.print(Terminal.Tone.CAUTION, "UNDECIDED", rest);
    } else {
      terminal.print(Terminal.Tone.BAD, "FAILED", ": " + Wording.count(findings, "finding") + ".");
    }
  }
}
