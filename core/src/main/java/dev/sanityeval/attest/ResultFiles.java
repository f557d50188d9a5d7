package dev.sanityeval.attest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.compare.Comparison;
import dev.sanityeval.compare.ComparisonText;
import dev.sanityeval.compare.Contender;
import dev.sanityeval.compare.Contenders;
import dev.sanityeval.page.Page;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.report.RunReport;
import dev.sanityeval.report.Submission;
import dev.sanityeval.report.Summary;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Evaluation;
import dev.sanityeval.run.Journal;
import dev.sanityeval.run.RunRecord;
import dev.sanityeval.storage.DurableFiles;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes what follows from the journals: each run's files, its signature last, then their
 * comparison.
 */
public final class ResultFiles {
  private ResultFiles() {}

  /**
   * Writes them, and signs with the user's key.
   *
   * @param problems takes the fault of a key that the user gave, so that no run starts with it
   */
  public static Evaluation.Publisher signed(Context context, Problems problems) {
    Keyring keyring = Keyring.open(context.environment(), context.notices(), problems);
    return (folder, runs) -> {
      Optional<SigningKey> key = keyring.key();
      for (RunRecord run : runs) {
        SignatureFiles.namedSigner(run.folder())
            .filter(earlier -> key.map(SigningKey::fingerprint).filter(earlier::equals).isEmpty())
            .ifPresent(earlier ->
                context
                    .notices()
                    .warn(
                        "the signature of "
                            + earlier
                            + " is removed from this run"
                            + (key.isPresent()
                                ? "; yours now vouches for its earlier trials too"
                                : "")));
        write(run, key);
      }
      if (runs.size() > 1) {
        writeComparison(folder, runs, key);
      }
    };
  }

  private static void writeComparison(Path folder, List<RunRecord> runs, Optional<SigningKey> key)
      throws IOException {
    List<Contender> contenders = Contenders.of(runs);
    Comparison comparison = Comparison.of(contenders);
    DurableFiles.write(folder.resolve(Comparison.FILE), Json.pretty(comparison));
    DurableFiles.write(folder.resolve(RunReport.FILE), new ComparisonText(comparison).markdown());
    DurableFiles.write(folder.resolve(Page.FILE), Page.of(contenders));
    SignatureFiles.prepare(folder, key);
    attest(
        folder,
        PlanAttestation.of(folder, runs.stream().map(run -> Trees.name(run.folder())).toList()),
        key);
  }

  private static void write(RunRecord run, Optional<SigningKey> key) throws IOException {
    Path folder = run.folder();
    Summary summary = Summary.of(run);
    DurableFiles.write(folder.resolve(Summary.FILE), Json.pretty(summary));
    DurableFiles.write(folder.resolve(RunReport.FILE), RunReport.of(run.config(), summary));
    DurableFiles.write(folder.resolve(Page.FILE), Page.of(Contenders.of(List.of(run))));
    if (Submission.isDue(run, summary)) {
      DurableFiles.write(folder.resolve(Submission.FILE), Json.pretty(Submission.of(run, summary)));
    }
    SignatureFiles.prepare(folder, key);
    Map<String, String> files =
        Attestation.hashFiles(folder, Map.of(Journal.FILE, run.journalHash()));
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
