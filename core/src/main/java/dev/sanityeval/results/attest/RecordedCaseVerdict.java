package dev.sanityeval.results.attest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trace.TraceFile;
import dev.sanityeval.domain.trial.AssertionResult;
import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.domain.trial.CaseResult;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.grading.cases.CaseAssessment;
import dev.sanityeval.grading.cases.CaseEvidence;
import dev.sanityeval.grading.cases.CaseFileCollector;
import dev.sanityeval.grading.cases.JudgeCache;
import dev.sanityeval.grading.cases.RunConditions;
import dev.sanityeval.grading.cases.WorkspaceSnapshot;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.BoundedFiles;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Redactor;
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
record RecordedCaseVerdict(
    Path run, RunConfig config, RecordedVerdict recordedVerdict, Case subject) {
  private static final int MAX_MEBIBYTES = 33;

  /**
   * @throws InputException if the trial's files are not those that grading stored
   */
  List<String> differences(TrialServices services, Toolchain toolchain) throws IOException {
    TrialResult result = recordedVerdict.result();
    CaseResult recorded = result.caseResult();
    if (recorded == null || recorded.assertions().size() != subject.assertions().size()) {
      throw new InputException("the journal does not have the case's assertions");
    }
    RunConditions runConditions = RunConditions.of(requireNonNull(config.cases()));
    String folder = recordedVerdict.planned().folder() + "/";
    CaseEvidence evidence =
        new CaseEvidence(
            runConditions,
            new String(
                BoundedFiles.read(run, folder + CaseResult.RESPONSE_FILE, MAX_MEBIBYTES), UTF_8),
            TraceFile.read(BoundedFiles.require(run, folder + TraceWriter.FILE, MAX_MEBIBYTES)),
            new WorkspaceSnapshot(
                files(folder + "solution", runConditions.mode()), result.leftBehind()),
            recorded.latency(),
            recorded.turns(),
            recorded.agentUsage(),
            services.grader().commands(services.prepared(subject.asTask(), toolchain)),
            new JudgeCache(recorded.rulings(), Optional.empty()));
    List<AssertionResult> now =
        CaseAssessment.of(
                subject, evidence, Optional.ofNullable(recorded.divergence()), Redactor.NONE)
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

  private FileTree files(String path, CaseMode mode) throws IOException {
    FileTree files =
        WorkspaceReader.ofUser(run).look(path) instanceof WorkspaceReader.Folder
            ? CaseFileCollector.collect(
                    WorkspaceReader.ofUser(run.resolve(path)), subject, mode, Set.of())
                .files()
            : FileTree.EMPTY;
    if (!files.hash().equals(recordedVerdict.entry().solutionHash())) {
      throw new InputException("solution/ does not have the journal's solution_hash");
    }
    return files;
  }
}
