package dev.sanityeval.results.attest;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.store.PlanFile;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.grading.cases.CaseCatalog;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries out {@code verify} on a run, or on each run of a plan. It changes nothing in them. */
public final class Verifier {
  /**
   * @param signer the only one to accept; null accepts any, and none
   * @param noSandbox for the regrade
   * @param cases the files and folders of the user's own cases
   */
  public record Options(
      @Nullable KeyFingerprint signer, boolean regrade, boolean noSandbox, List<Path> cases) {}

  private Verifier() {}

  /**
   * @throws InputException if the folder holds no run, or one of a later format
   */
  public static Verification verify(CommandContext context, Path named, Options options)
      throws IOException {
    Path folder = FileOps.real(named);

    if (!RunStore.isPlan(folder) && !RunVerifier.looksLikeRun(folder)) {
      throw noRun(folder, context.environment().show(named));
    }
    PlanVerifier.Outcome plan = checkFiles(folder, options.signer());
    Collection<RunVerifier.Outcome> runs = plan.runs().values();

    LocalTasks tasks =
        new LocalTasks(
            context.catalog().tasks(),
            CaseCatalog.load(options.cases(), context.environment()::show).all());
    for (RunVerifier.Outcome run : runs) {
      if (run.record().isPresent()) {
        RunConfig config = run.record().get().config();
        tasks.checkFacts(config, run.log());
        if (!options.regrade()) {
          tasks.noteMissing(config, run.log());
        }
      }
    }
    Verification.Regrade regrade =
        options.regrade()
            ? new Regrader(context, folder, tasks, options.noSandbox()).regrade(runs)
            : null;
    tasks.problems().forEach(plan.log()::note);
    return combine(plan, regrade);
  }

  /** Checks a run or a plan by its own files, without the tasks. */
  public static List<Verification.Finding> findings(Path folder, @Nullable KeyFingerprint signer)
      throws IOException {
    return combine(checkFiles(FileOps.real(folder), signer), null).findings();
  }

  /** A single run is checked as a plan of one that has no files of its own. */
  private static PlanVerifier.Outcome checkFiles(Path folder, @Nullable KeyFingerprint signer)
      throws IOException {
    if (RunStore.isPlan(folder)) {
      return PlanVerifier.of(folder, signer);
    }
    RunVerifier.Outcome run = RunVerifier.of(folder, signer, new VerificationLog(""));
    return new PlanVerifier.Outcome(new VerificationLog(""), Map.of(".", run), run.signer());
  }

  private static InputException noRun(Path folder, String shown) throws IOException {
    if (!Files.isDirectory(folder)) {
      return new InputException(
          shown + ": holds no run, because it is not a folder. Name one that `sanity eval` made.");
    }
    List<String> inside = new ArrayList<>();
    for (Path child : FileOps.children(folder)) {
      // SanityHarness puts an agent's repeats one folder deeper.
      boolean deeper = !RunVerifier.looksLikeRun(child) && Files.isReadable(child);
      (deeper ? FileOps.children(child) : List.of(child))
          .stream()
              .filter(RunVerifier::looksLikeRun)
              .forEach(run -> inside.add(folder.relativize(run).toString()));
    }
    return new InputException(
        inside.isEmpty()
            ? shown + ": holds no run. Name a folder that `sanity eval` made."
            : "%s: holds no run of its own, and no %s. Name a run in it: %s."
                .formatted(shown, PlanFile.FILE, Wording.oneLine(Wording.list(inside, 3))));
  }

  private static Verification combine(
      PlanVerifier.Outcome plan, Verification.@Nullable Regrade regrade) {
    Map<String, RunVerifier.Outcome> runs = plan.runs();
    boolean oneSigner =
        !runs.isEmpty()
            && runs.values().stream().allMatch(run -> run.signer().equals(plan.signer()));
    List<Verification.Finding> findings = new ArrayList<>(plan.log().findings());
    List<String> notes = new ArrayList<>(plan.log().notes());
    List<Verification.Run> signers = new ArrayList<>();
    runs.forEach((name, run) -> {
      findings.addAll(run.log().findings());
      notes.addAll(run.log().notes());
      String signer = run.signer().map(KeyFingerprint::toString).orElse(null);
      signers.add(new Verification.Run(name, signer));
    });

    int files = runs.values().stream().mapToInt(RunVerifier.Outcome::files).sum();
    String signer = oneSigner ? signers.getFirst().signer() : null;
    return new Verification(
        Json.FORMAT_VERSION, findings.isEmpty(), files, findings, notes, signer, signers, regrade);
  }
}
