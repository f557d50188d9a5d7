package dev.sanityeval.attest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.attest.Verification.Kind;
import dev.sanityeval.cases.Case;
import dev.sanityeval.config.Settings;
import dev.sanityeval.grade.Baseline;
import dev.sanityeval.grade.Exam;
import dev.sanityeval.grade.Scope;
import dev.sanityeval.grade.Verdict;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Journal;
import dev.sanityeval.run.JournalEntry;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.run.RunRecord;
import dev.sanityeval.run.Scheduler;
import dev.sanityeval.run.TrialResult;
import dev.sanityeval.run.Workbench;
import dev.sanityeval.sandbox.Limits;
import dev.sanityeval.sandbox.Shares;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Trees;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Toolchain;
import dev.sanityeval.toolchain.Toolchains;
import dev.sanityeval.trace.CappedLog;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Grades stored solutions again, with the reader's tasks, sandbox and limits. A trial that is not
 * confirmed gets a finding, unless the journal has no test result for it.
 */
final class Regrader {
  private static final int MOST_NAMED = 5;

  private record Job(
      Claim claim,
      TaskContent content,
      Toolchain toolchain,
      Path run,
      Remarks remarks,
      Optional<CaseClaim> ofCase) {
    void found(Kind kind, String detail) {
      remarks.found(claim.planned().folder(), kind, claim.planned().id() + ": " + detail);
    }
  }

  private final Context context;
  private final Path folder;
  private final TasksAtHand tasks;
  private final boolean noSandbox;
  private final Settings settings;
  private final Toolchains toolchains;
  private final List<Job> jobs = new ArrayList<>();
  private final AtomicInteger confirmed = new AtomicInteger();
  private int trials;
  private int untested;

  /**
   * @param folder the one that the reader named
   * @throws InputException if the configuration has faults, or would come from that folder
   */
  Regrader(Context context, Path folder, TasksAtHand tasks, boolean noSandbox) throws IOException {
    Path local = Trees.real(context.environment().workingDir()).resolve("sanity.toml");
    if (context.configFile() == null
        && local.startsWith(folder)
        && Files.exists(local, NOFOLLOW_LINKS)) {
      // Its cache_dir could supply the compilers, and the list of expected tests.
      throw new InputException(
          "sanity.toml: lies in the folder to be checked, and would steer the regrade. Run verify from another folder.");
    }
    this.context = context;
    this.folder = folder;
    this.tasks = tasks;
    this.noSandbox = noSandbox;
    settings = context.settings();
    toolchains = context.toolchains();
  }

  Verification.Regrade regrade(Collection<RunCheck.Outcome> runs) throws IOException {
    for (RunCheck.Outcome run : runs) {
      if (run.record().isPresent()) {
        gather(run.record().get(), run.remarks());
      } else {
        run.remarks().note("Nothing was regraded, for the run's records cannot be used.");
      }
    }
    if (!jobs.isEmpty()) {
      gradeAll();
    }
    return new Verification.Regrade(trials, confirmed.get(), untested);
  }

  private void gather(RunRecord run, Remarks remarks) throws IOException {
    Map<String, JournalEntry> latest = run.latest();
    List<String> unscored = new ArrayList<>();
    for (RunConfig.PlannedTask planned : run.config().plan()) {
      trials++;
      JournalEntry entry = latest.get(planned.id());
      Optional<TaskContent> content = tasks.matching(planned);
      if (planned.skipped() != null) {
        untested++;
      } else if (entry == null || !entry.result().scored()) {
        unscored.add(planned.id());
      } else if (content.isEmpty()) {
        remarks.found(
            planned.folder(),
            Kind.NOT_REGRADED,
            tasks.lack(planned)
                + "; name the run's tasks with "
                + TasksAtHand.flagFor(run.config()));
      } else {
        Claim claim = new Claim(planned, entry);
        Optional<Case> subject =
            tasks.matchingCase(planned).filter(_ -> run.config().cases() != null);
        Toolchain toolchain =
            subject.isPresent()
                ? toolchains.named(subject.get().toolchain())
                : toolchains.of(content.get().task());
        sort(
            new Job(
                claim,
                content.get(),
                toolchain,
                run.folder(),
                remarks,
                subject.map(found -> new CaseClaim(run.folder(), run.config(), claim, found))));
      }
    }
    untested += unscored.size();
    if (unscored.size() == run.config().plan().size()) {
      remarks.found(
          Journal.FILE,
          Kind.NOT_REGRADED,
          "no trial has a score; `sanity eval --resume` finishes the run");
    } else if (!unscored.isEmpty()) {
      remarks.note("Unscored, so not regraded: " + Wording.list(unscored, MOST_NAMED) + ".");
    }
    if (run.config().legacy()) {
      remarks.note(
          "The run used --legacy: the agent could read the hidden tests, which a regrade cannot undo.");
    }
  }

  /** Settles a trial in which no test ran, and queues any other. */
  private void sort(Job job) throws IOException {
    Claim claim = job.claim();
    String id = claim.planned().id();
    if (claim.result().status() == TrialResult.Status.INTEGRITY_VIOLATION) {
      Optional<String> objection = ViolationEvidence.objection(job.run(), claim, job.content());
      if (objection.isPresent()) {
        job.found(Kind.INCONSISTENT, objection.get());
      } else {
        untested++;
        job.remarks()
            .note(
                id
                    + " is an integrity violation: its evidence fits the task, and there is no test to run again.");
      }
    } else if (job.content().task().reward() != null) {
      job.found(
          Kind.NOT_REGRADED,
          "it was graded by a reward file in the agent's container, which is not kept");
    } else if (claim.isOfNothingEarned()
        && claim.result().gradedBy() == null
        && claim.entry().solutionHash().equals(FileTree.EMPTY.hash())) {
      untested++;
      job.remarks()
          .note(
              id + " scored 0 for a solution too large to keep, so there is none to grade again.");
    } else {
      jobs.add(job);
    }
  }

  private void gradeAll() throws IOException {
    Shares shares = Shares.resolve(settings.sandbox(), context.environment(), context.notices());
    try (Workbench bench = Workbench.open(context, settings, shares, noSandbox, List.of(folder))) {
      Scheduler.each(jobs, Runtime.getRuntime().availableProcessors(), job -> grade(job, bench));
    } catch (EnvironmentException e) {
      context.processes().checkCancelled();
      context.notices().warn(e.getMessage());
      jobs.forEach(job -> job.found(Kind.CANNOT_GRADE, "no sandbox could be had on this machine"));
    }
  }

  private void grade(Job job, Workbench bench) throws IOException {
    context.processes().checkCancelled();
    Claim claim = job.claim();
    if (job.ofCase().isPresent()) {
      gradeCase(job, job.ofCase().get(), bench);
      return;
    }
    FileTree solution;
    try {
      solution = StoredSolution.read(job.run(), claim, job.content(), job.toolchain());
    } catch (InputException e) {
      job.found(Kind.INCONSISTENT, e.problems().getFirst());
      return;
    }
    context.notices().info("Regrading " + job.remarks().name(claim.planned().folder()));
    try {
      Exam exam = bench.exam(job.content(), job.toolchain());
      // What is expected must not depend on a limit that the folder chose.
      Baseline baseline = bench.grader().baseline(exam);
      Exam timed = new Exam(exam.content(), exam.kit(), claim.timeoutWithin(exam.timeout()));
      ByteArrayOutputStream printed = new ByteArrayOutputStream();
      Verdict verdict;
      try (CappedLog log = CappedLog.excerpt(printed)) {
        verdict = bench.grader().grade(timed, baseline, solution, Scope.ALL, log);
      }
      // Tests that a signal ended prove nothing.
      context.processes().checkCancelled();
      judge(job, exam, verdict, printed.toString(UTF_8));
    } catch (EnvironmentException e) {
      context.processes().checkCancelled();
      context.notices().detail(e.log());
      job.found(Kind.CANNOT_GRADE, e.getMessage());
    }
  }

  private void gradeCase(Job job, CaseClaim claim, Workbench bench) throws IOException {
    try {
      List<String> differences = claim.differences(bench, job.toolchain());
      context.processes().checkCancelled();
      if (differences.isEmpty()) {
        confirmed.incrementAndGet();
      } else {
        differs(job, Wording.list(differences, MOST_NAMED));
      }
    } catch (InputException e) {
      job.found(Kind.INCONSISTENT, e.problems().getFirst());
    } catch (EnvironmentException e) {
      context.processes().checkCancelled();
      job.found(Kind.CANNOT_GRADE, e.getMessage());
    }
  }

  private void judge(Job job, Exam exam, Verdict verdict, String log) {
    Claim claim = job.claim();
    List<String> differences = claim.differencesFrom(verdict);
    if (differences.isEmpty()) {
      confirmed.incrementAndGet();
      return;
    }
    context.notices().detail(log);
    String detail = Wording.list(differences, MOST_NAMED);
    List<String> others = claim.otherConditions(exam, Limits.of(settings.sandbox()));
    if (!others.isEmpty()) {
      detail += "; unlike this regrade, the run says it had " + String.join(", ", others);
    }
    differs(job, detail);
  }

  private static void differs(Job job, String detail) {
    if (job.claim().result().solutionRedacted()) {
      // Anyone can set the flag, so it explains a difference and never excuses one.
      job.found(
          Kind.NOT_REGRADED,
          "a secret was taken out of its solution, and what is left grades differently: " + detail);
    } else {
      job.found(Kind.DIFFERS, detail);
    }
  }
}
