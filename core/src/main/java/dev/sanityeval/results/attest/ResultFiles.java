package dev.sanityeval.results.attest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.EvalService;
import dev.sanityeval.eval.store.Journal;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.results.compare.AgentResults;
import dev.sanityeval.results.compare.AgentResultsLoader;
import dev.sanityeval.results.compare.Comparison;
import dev.sanityeval.results.compare.ComparisonText;
import dev.sanityeval.results.html.HtmlReport;
import dev.sanityeval.results.report.MarkdownReport;
import dev.sanityeval.results.report.RunSummary;
import dev.sanityeval.results.report.Submission;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.UnfinishedFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes the reports that a run or plan keeps in its own folder, then attests and signs them. */
public final class ResultFiles {
  /** The files that one finished run has and another lacks. */
  public static final Set<String> OPTIONAL =
      Set.of(Submission.FILE, SignatureFiles.SIGNATURE, SignatureFiles.PUBLIC_KEY);

  private ResultFiles() {}

  /**
   * Writes them, and signs with the user's key.
   *
   * @param problems gets an error if the user's key is invalid, so that no run starts with it
   */
  public static EvalService.Publisher signed(CommandContext context, Problems problems) {
    Keyring keyring = new Keyring(context.environment(), context.notices(), problems);
    return (folder, runs) -> {
      Optional<SigningKey> key = keyring.key();
      for (RunRecord run : runs) {
        Optional<KeyFingerprint> earlier = SignatureFiles.namedSigner(run.folder());
        if (earlier.isPresent() && !earlier.equals(key.map(SigningKey::fingerprint))) {
          String removed = "the signature of " + earlier.get() + " is removed from this run";
          String signed = key.isPresent() ? "; yours now vouches for its earlier trials too" : "";
          context.notices().warn(removed + signed);
        }
        write(run, key);
      }
      if (runs.size() > 1) {
        writeComparison(folder, runs, key);
      }
    };
  }

  private static void writeComparison(Path folder, List<RunRecord> runs, Optional<SigningKey> key)
      throws IOException {
    List<AgentResults> agents = AgentResultsLoader.of(runs);
    Comparison comparison = Comparison.of(agents);
    DurableFiles.write(folder.resolve(Comparison.FILE), Json.pretty(comparison));
    DurableFiles.write(
        folder.resolve(MarkdownReport.FILE), new ComparisonText(comparison).markdown());
    DurableFiles.write(folder.resolve(HtmlReport.FILE), HtmlReport.of(agents));
    SignatureFiles.prepare(folder, key);
    attest(folder, PlanAttestation.of(folder, runs.stream().map(RunRecord::name).toList()), key);
  }

  private static void write(RunRecord run, Optional<SigningKey> key) throws IOException {
    Path folder = run.folder();
    RunSummary summary = RunSummary.of(run);
    DurableFiles.write(folder.resolve(RunSummary.FILE), Json.pretty(summary));
    DurableFiles.write(
        folder.resolve(MarkdownReport.FILE), MarkdownReport.of(run.config(), summary));
    DurableFiles.write(
        folder.resolve(HtmlReport.FILE), HtmlReport.of(AgentResultsLoader.of(List.of(run))));
    if (Submission.isDue(run, summary)) {
      DurableFiles.write(folder.resolve(Submission.FILE), Json.pretty(Submission.of(run, summary)));
    }
    SignatureFiles.prepare(folder, key);
    // This process may hold a lock on each of these two, which reading them would free.
    Map<String, String> locked = Map.of(Journal.FILE, run.journalHash(), UnfinishedFolder.MARK, "");
    Map<String, String> files = Attestation.hashFiles(folder, locked);
    files.remove(UnfinishedFolder.MARK);
    // What a crash left of an earlier attestation is about to be replaced.
    files.remove("." + Attestation.FILE + ".partial");
    attest(folder, Attestation.of(run, summary, files), key);
  }

  private static void attest(Path folder, Record content, Optional<SigningKey> key)
      throws IOException {
    String attestation = Json.pretty(content);
    DurableFiles.write(folder.resolve(Attestation.FILE), attestation);
    if (key.isPresent()) {
      SignatureFiles.sign(folder, attestation.getBytes(UTF_8), key.get());
    }
    DurableFiles.sync(folder);
  }
}
