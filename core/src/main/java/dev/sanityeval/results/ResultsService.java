package dev.sanityeval.results;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.results.attest.Attestation;
import dev.sanityeval.results.attest.Verification;
import dev.sanityeval.results.attest.Verification.Finding;
import dev.sanityeval.results.attest.Verification.Kind;
import dev.sanityeval.results.attest.Verifier;
import dev.sanityeval.results.compare.AgentResults;
import dev.sanityeval.results.compare.AgentResultsLoader;
import dev.sanityeval.results.sanityharness.SanityHarnessResults;
import dev.sanityeval.results.sanityharness.SanityHarnessVerifier;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Loads or verifies a folder of results, whether sanity or SanityHarness made it. */
public final class ResultsService {
  private ResultsService() {}

  /**
   * Two folders of one agent count as two agents. Only a plan has repeats.
   *
   * @throws InputException for each folder that cannot be read
   */
  public static List<AgentResults> load(List<Path> folders) throws IOException {
    Problems problems = new Problems();
    List<AgentResults> all = new ArrayList<>();
    for (Path folder : folders) {
      try {
        all.addAll(
            SanityHarnessResults.areIn(folder)
                ? SanityHarnessResults.read(folder)
                : AgentResultsLoader.byAgent(RunStore.readAll(folder)));
      } catch (InputException e) {
        e.problems().forEach(problems::add);
      }
    }
    problems.throwIfAny();
    return AgentResultsLoader.withUniqueLabels(all, folders.size() > 1);
  }

  /**
   * @throws InputException if the folder holds no run, or one of a later format
   */
  public static Verification verify(CommandContext context, Path named, Verifier.Options options)
      throws IOException {
    Path folder = FileOps.real(named);
    if (!SanityHarnessVerifier.isIn(folder)) {
      return Verifier.verify(context, named, options);
    }
    Verification hashes = SanityHarnessVerifier.verify(folder, context.catalog().tasks());
    // A check that was asked for and cannot be made must not read as a success.
    List<Finding> findings = new ArrayList<>(hashes.findings());
    if (options.signer() != null) {
      findings.add(new Finding(Attestation.FILE, Kind.UNSIGNED, "SanityHarness signs nothing"));
    }
    if (options.regrade()) {
      findings.add(
          new Finding(".", Kind.NOT_REGRADED, "only sanity's own runs keep what was graded"));
    }
    return Verification.unsigned(hashes.files(), findings, hashes.notes());
  }
}
