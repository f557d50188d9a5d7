package dev.sanityeval.attest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.cases.AssertionResult;
import dev.sanityeval.cases.Assessment;
import dev.sanityeval.cases.Case;
import dev.sanityeval.cases.CaseResult;
import dev.sanityeval.cases.Evidence;
import dev.sanityeval.cases.Footing;
import dev.sanityeval.cases.Mode;
import dev.sanityeval.cases.Remains;
import dev.sanityeval.cases.Rulings;
import dev.sanityeval.grade.CaseFiles;
import dev.sanityeval.grade.Workspace;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.run.TrialResult;
import dev.sanityeval.run.Workbench;
import dev.sanityeval.storage.BoundedFiles;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.toolchain.Toolchain;
import dev.sanityeval.trace.Redactor;
import dev.sanityeval.trace.Trace;
import dev.sanityeval.trace.TraceFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What the journal says of one scored case, to be held against its assertions again. Times, tokens,
 * a departure and the judge's rulings are taken as they were recorded.
 *
 * @param run the run's folder
 */
record CaseClaim(Path run, RunConfig config, Claim claim, Case subject) {
  private static final int MOST_MEBIBYTES = 33;

  /**
   * @throws InputException if the trial's files are not those that grading stored
   */
  List<String> differences(Workbench bench, Toolchain toolchain) throws IOException {
    TrialResult result = claim.result();
    CaseResult recorded = result.caseResult();
    if (recorded == null || recorded.assertions().size() != subject.assertions().size()) {
      throw new InputException("the journal does not have the case's assertions");
    }
    Footing footing = requireNonNull(config.cases()).footing();
    String folder = claim.planned().folder() + "/";
    Evidence evidence =
        new Evidence(
            footing,
            new String(
                BoundedFiles.read(run, folder + CaseResult.RESPONSE_FILE, MOST_MEBIBYTES), UTF_8),
            TraceFile.read(BoundedFiles.require(run, folder + Trace.FILE, MOST_MEBIBYTES)),
            new Remains(files(folder + "solution", footing.mode()), result.leftBehind()),
            recorded.latency(),
            recorded.turns(),
            recorded.agentUsage(),
            bench.grader().commands(bench.exam(subject.asTask(), toolchain)),
            new Rulings(recorded.rulings(), Optional.empty()));
    List<AssertionResult> now =
        Assessment.of(subject, evidence, Optional.ofNullable(recorded.departure()), Redactor.NONE)
            .assertions();
    List<String> differences = new ArrayList<>();
    for (int i = 0; i < now.size(); i++) {
      AssertionResult before = recorded.assertions().get(i);
      if (before.status() != now.get(i).status() || before.weight() != now.get(i).weight()) {
        differences.add(
            "assertion %d (%s) was %s and is now %s"
                .formatted(i + 1, now.get(i).type(), words(before), words(now.get(i))));
      }
    }
    return differences;
  }

  private static String words(AssertionResult assertion) {
    return Wording.nameOf(assertion.status())
        + (assertion.weight() == 1 ? "" : " with weight " + Wording.number(assertion.weight()));
  }

  private FileTree files(String path, Mode mode) throws IOException {
    FileTree files =
        Workspace.ofUser(run).look(path) instanceof Workspace.Folder
            ? CaseFiles.collect(Workspace.ofUser(run.resolve(path)), subject, mode, Set.of())
                .files()
            : FileTree.EMPTY;
    if (!files.hash().equals(claim.entry().solutionHash())) {
      throw new InputException("solution/ does not have the journal's solution_hash");
    }
    return files;
  }
}
