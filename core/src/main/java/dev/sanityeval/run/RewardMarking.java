package dev.sanityeval.run;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.Assignment;
import dev.sanityeval.agent.Work;
import dev.sanityeval.gateway.Budget;
import dev.sanityeval.grade.Exam;
import dev.sanityeval.grade.RewardGrader;
import dev.sanityeval.grade.Solution;
import dev.sanityeval.grade.Workspace;
import dev.sanityeval.policy.Warden;
import dev.sanityeval.sandbox.Machine;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.trace.Records;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Grades a trial by the reward that its task's tests leave. The agent works on a whole machine. */
final class RewardMarking implements Marking {
  private final Plan.Trial trial;
  private final Exam exam;
  private final RewardGrader grader;
  private final TrialFolder folder;
  private final Findings findings;
  private final Machine machine;

  RewardMarking(
      Plan.Trial trial, Exam exam, RewardGrader grader, TrialFolder folder, Findings findings) {
    this.trial = trial;
    this.exam = exam;
    this.grader = grader;
    this.folder = folder;
    this.findings = findings;
    machine = grader.machine();
    findings.machine = machine.terms();
    findings.variablesInside = !grader.secrets().isEmpty();
    trial.contestant().redactor().learn(grader.secrets());
  }

  /** With no public tests, nothing could be told to a second attempt. */
  @Override
  public Assignment stage(Path workspace, Set<Path> ignored, Warden warden, Budget budget) {
    return new Assignment(
        exam.content(),
        exam.kit().on(machine),
        workspace,
        trial.timeout(),
        false,
        1,
        _ -> Optional.empty(),
        warden,
        trial.run().config().trialCaps(),
        budget,
        Optional.empty());
  }

  @Override
  public Work work(Agent agent, Assignment assignment, Records records) throws IOException {
    if (!agent.equals(Agent.REFERENCE)) {
      return agent.work(assignment, records);
    }
    try (OutputStream log = records.log(Records.AGENT_LOG)) {
      return Work.of(grader.solve(machine, exam.content().reference(), trial.timeout(), log));
    }
  }

  @Override
  public Solution collect(Workspace workspace, Set<Path> ignored) {
    return new Solution(FileTree.EMPTY, List.of(), Optional.empty());
  }

  @Override
  public void grade(Solution solution) throws IOException {
    try (OutputStream log = folder.log(TrialFolder.TEST_LOG)) {
      findings.verdict = grader.grade(machine, log);
    }
  }

  @Override
  public void close() throws IOException {
    machine.close();
  }
}
