package dev.sanityeval.attest;

import dev.sanityeval.cases.Cases;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.PlanFile;
import dev.sanityeval.run.RunRecord;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Carries out {@code verify} on a run, or on each run of a plan. It changes nothing in them. */
public final class Verifier {
  /**
   * @param signer the only one to accept; null accepts any, and none
   * @param noSandbox for the regrade
   * @param cases the files and folders of the reader's own cases
   */
  public record Options(
      @Nullable Fingerprint signer, boolean regrade, boolean noSandbox, List<Path> cases) {}

  private Verifier() {}

  /**
   * @throws InputException if the folder holds no run, or one of a later format
   */
  public static Verification verify(Context context, Path named, Options options)
      throws IOException {
    Path folder = Trees.real(named);
    if (HarnessFolder.isIn(folder)) {
      return verifyHarness(context, folder, options);
    }
    Remarks onParent = new Remarks("");
    Map<String, RunCheck.Outcome> runs;
    Set<Optional<Fingerprint>> keys = new HashSet<>();
    if (PlanFile.isIn(folder)) {
      PlanCheck.Outcome plan = PlanCheck.of(folder, options.signer(), onParent);
      runs = plan.runs();
      keys.add(plan.signer());
    } else if (RunCheck.looksLikeRun(folder)) {
      runs = Map.of(".", RunCheck.of(folder, options.signer(), new Remarks("")));
    } else {
      throw noRun(folder, context.environment().show(named));
    }

    TasksAtHand tasks =
        new TasksAtHand(
            context.catalog().tasks(),
            Cases.load(options.cases(), context.environment()::show).all());
    for (RunCheck.Outcome run : runs.values()) {
      run.record()
          .map(RunRecord::config)
          .ifPresent(config -> {
            tasks.checkFacts(config, run.remarks());
            if (!options.regrade()) {
              tasks.noteLacks(config, run.remarks());
            }
          });
    }
    Verification.Regrade regrade =
        options.regrade()
            ? new Regrader(context, folder, tasks, options.noSandbox()).regrade(runs.values())
            : null;
    tasks.problems().forEach(onParent::note);
    runs.values().forEach(run -> keys.add(run.signer()));
    return conclude(onParent, runs, keys.size() == 1 && !runs.isEmpty(), regrade);
  }

  /** What is wrong with a run or a plan by its own account, with no look at the tasks. */
  public static List<Verification.Finding> findings(Path folder, @Nullable Fingerprint signer)
      throws IOException {
    Remarks onParent = new Remarks("");
    Map<String, RunCheck.Outcome> runs =
        PlanFile.isIn(folder)
            ? PlanCheck.of(Trees.real(folder), signer, onParent).runs()
            : Map.of(".", RunCheck.of(Trees.real(folder), signer, new Remarks("")));
    return conclude(onParent, runs, false, null).findings();
  }

  /** What was asked for and cannot be checked must not read as a success. */
  private static Verification verifyHarness(Context context, Path folder, Options options) {
    Verification hashes = HarnessFolder.verify(folder, context.catalog().tasks());
    List<Verification.Finding> findings = new ArrayList<>(hashes.findings());
    if (options.signer() != null) {
      findings.add(
          new Verification.Finding(
              Attestation.FILE, Verification.Kind.UNSIGNED, "SanityHarness signs nothing"));
    }
    if (options.regrade()) {
      findings.add(
          new Verification.Finding(
              ".", Verification.Kind.NOT_REGRADED, "only sanity's own runs keep what was graded"));
    }
    return new Verification(
        Json.FORMAT_VERSION,
        findings.isEmpty(),
        hashes.files(),
        findings,
        hashes.notes(),
        null,
        List.of(),
        null);
  }

  private static InputException noRun(Path folder, String shown) throws IOException {
    if (!Files.isDirectory(folder)) {
      return new InputException(
          shown + ": holds no run, for it is not a folder. Name one that `sanity eval` made.");
    }
    List<String> inside = new ArrayList<>();
    for (Path child : Trees.children(folder)) {
      // SanityHarness puts an agent's repeats one folder deeper.
      (RunCheck.looksLikeRun(child) || !Files.isReadable(child)
              ? List.of(child)
              : Trees.children(child))
          .stream()
              .filter(RunCheck::looksLikeRun)
              .forEach(run -> inside.add(folder.relativize(run).toString()));
    }
    return new InputException(
        inside.isEmpty()
            ? shown + ": holds no run. Name a folder that `sanity eval` made."
            : "%s: holds no run of its own, and no %s. Name a run in it: %s."
                .formatted(shown, PlanFile.FILE, Wording.oneLine(Wording.list(inside, 3))));
  }

  private static Verification conclude(
      Remarks onParent,
      Map<String, RunCheck.Outcome> runs,
      boolean oneSigner,
      Verification.@Nullable Regrade regrade) {
    List<Verification.Finding> findings = new ArrayList<>(onParent.findings());
    List<String> notes = new ArrayList<>(onParent.notes());
    List<Verification.Run> signers = new ArrayList<>();
    runs.forEach((name, run) -> {
      findings.addAll(run.remarks().findings());
      notes.addAll(run.remarks().notes());
      signers.add(new Verification.Run(name, run.signer().map(Fingerprint::toString).orElse(null)));
    });

    return new Verification(
        Json.FORMAT_VERSION,
        findings.isEmpty(),
        runs.values().stream().mapToInt(RunCheck.Outcome::files).sum(),
        findings,
        notes,
        oneSigner ? signers.getFirst().signer() : null,
        signers,
        regrade);
  }
}
