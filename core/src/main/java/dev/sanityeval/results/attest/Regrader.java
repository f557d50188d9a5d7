package dev.sanityeval.results.attest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.eval.schedule.Scheduler;
import dev.sanityeval.eval.store.Journal;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.grading.tests.TestBaseline;
import dev.sanityeval.grading.tests.TestScope;
import dev.sanityeval.results.attest.Verification.Kind;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.CappedLog;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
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
  private static final int MAX_NAMED = 5;

  private record Job(
      RecordedVerdict recordedVerdict,
      TaskContent content,
      Toolchain toolchain,
      Path run,
      VerificationLog verificationLog,
      Optional<RecordedCaseVerdict> ofCase) {
    void found(Kind kind, String detail) {
      verificationLog.found(
          recordedVerdict.planned().folder(), kind, recordedVerdict.planned().id() + ": " + detail);
    }
  }

  private final CommandContext context;
  private final Path folder;
  private final LocalTasks tasks;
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
  Regrader(CommandContext context, Path folder, LocalTasks tasks, boolean noSandbox)
      throws IOException {
    Path local = FileOps.real(context.environment().workingDir()).resolve("sanity.toml");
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

  Verification.Regrade regrade(Collection<RunVerifier.Outcome> runs) throws IOException {
    for (RunVerifier.Outcome run : runs) {
      if (run.record().isPresent()) {
        gather(run.record().get(), run.verificationLog());
      } else {
        run.verificationLog().note("Nothing was regraded, for the run's records cannot be used.");
      }
    }
    if (!jobs.isEmpty()) {
      gradeAll();
    }
    return new Verification.Regrade(trials, confirmed.get(), untested);
  }

  private void gather(RunRecord run, VerificationLog verificationLog) throws IOException {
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
        verificationLog.found(
            planned.folder(),
            Kind.NOT_REGRADED,
            tasks.lack(planned)
                + "; name the run's tasks with "
                + LocalTasks.flagFor(run.config()));
      } else {
        RecordedVerdict recordedVerdict = new RecordedVerdict(planned, entry);
        Optional<Case> subject =
            tasks.matchingCase(planned).filter(_ -> run.config().cases() != null);
        Toolchain toolchain =
            subject.isPresent()
                ? toolchains.named(subject.get().toolchain())
                : toolchains.of(content.get().task());
        sort(
            new Job(
                recordedVerdict,
                content.get(),
                toolchain,
                run.folder(),
                verificationLog,
                subject.map(found ->
                    new RecordedCaseVerdict(run.folder(), run.config(), recordedVerdict, found))));
      }
    }
    untested += unscored.size();
    if (unscored.size() == run.config().plan().size()) {
      verificationLog.found(
          Journal.FILE,
          Kind.NOT_REGRADED,
          "no trial has a score; `sanity eval --resume` finishes the run");
    } else if (!unscored.isEmpty()) {
      verificationLog.note("Unscored, so not regraded: " + Wording.list(unscored, MAX_NAMED) + ".");
    }
    if (run.config().trial().legacy()) {
      verificationLog.note(
          "The run used --legacy: the agent could read the hidden tests, which a regrade cannot undo.");
    }
  }

  /** Settles a trial in which no test ran, and queues any other. */
  private void sort(Job job) throws IOException {
    RecordedVerdict recordedVerdict = job.recordedVerdict();
    String id = recordedVerdict.planned().id();
    if (recordedVerdict.result().status() == TrialResult.Status.INTEGRITY_VIOLATION) {
      Optional<String> objection =
          ViolationEvidence.objection(job.run(), recordedVerdict, job.content());
      if (objection.isPresent()) {
        job.found(Kind.INCONSISTENT, objection.get());
      } else {
        untested++;
        job.verificationLog()
            .note(
                id
                    + " is an integrity violation: its evidence fits the task, and there is no test to run again.");
      }
    } else if (job.content().task().reward() != null) {
      job.found(
          Kind.NOT_REGRADED,
          "it was graded by a reward file in the agent's container, which is not kept");
    } else if (recordedVerdict.isOfNothingEarned()
        && recordedVerdict.result().gradedBy() == null
        && recordedVerdict.entry().solutionHash().equals(FileTree.EMPTY.hash())) {
      untested++;
      job.verificationLog()
          .note(
              id + " scored 0 for a solution too large to keep, so there is none to grade again.");
    } else {
      jobs.add(job);
    }
  }

  private void gradeAll() throws IOException {
    SharedPaths shares =
        SharedPaths.resolve(settings.sandbox(), context.environment(), context.notices());
    try (TrialServices services =
        TrialServices.open(context, settings, shares, noSandbox, List.of(folder))) {
      Scheduler.each(jobs, Runtime.getRuntime().availableProcessors(), job -> grade(job, services));
    } catch (EnvironmentException e) {
      context.processes().checkCancelled();
      context.notices().warn(e.getMessage());
      jobs.forEach(job -> job.found(Kind.CANNOT_GRADE, "no sandbox could be had on this machine"));
    }
  }

  private void grade(Job job, TrialServices services) throws IOException {
    context.processes().checkCancelled();
    RecordedVerdict recordedVerdict = job.recordedVerdict();
    if (job.ofCase().isPresent()) {
      gradeCase(job, job.ofCase().get(), services);
      return;
    }
    FileTree solution;
    try {
      solution = StoredSolution.read(job.run(), recordedVerdict, job.content(), job.toolchain());
    } catch (InputException e) {
      job.found(Kind.INCONSISTENT, e.problems().getFirst());
      return;
    }
    context
        .notices()
        .info("Regrading " + job.verificationLog().name(recordedVerdict.planned().folder()));
    try {
      PreparedTask prepared = services.prepared(job.content(), job.toolchain());
      // What is expected must not depend on a limit that the folder chose.
      TestBaseline baseline = services.grader().baseline(prepared);
      PreparedTask timed =
          new PreparedTask(
              prepared.content(),
              prepared.installed(),
              recordedVerdict.timeoutWithin(prepared.timeout()));
      ByteArrayOutputStream printed = new ByteArrayOutputStream();
      Verdict verdict;
      try (CappedLog log = CappedLog.excerpt(printed)) {
        verdict = services.grader().grade(timed, baseline, solution, TestScope.ALL, log);
      }
      // Tests that a signal ended prove nothing.
      context.processes().checkCancelled();
      judge(job, prepared, verdict, printed.toString(UTF_8));
    } catch (EnvironmentException e) {
      context.processes().checkCancelled();
      context.notices().detail(e.log());
      job.found(Kind.CANNOT_GRADE, e.getMessage());
    }
  }

  private void gradeCase(Job job, RecordedCaseVerdict claim, TrialServices services)
      throws IOException {
    try {
      List<String> differences = claim.differences(services, job.toolchain());
      context.processes().checkCancelled();
      if (differences.isEmpty()) {
        confirmed.incrementAndGet();
      } else {
        differs(job, Wording.list(differences, MAX_NAMED));
      }
    } catch (InputException e) {
      job.found(Kind.INCONSISTENT, e.problems().getFirst());
    } catch (EnvironmentException e) {
      context.processes().checkCancelled();
      job.found(Kind.CANNOT_GRADE, e.getMessage());
    }
  }

  private void judge(Job job, PreparedTask prepared, Verdict verdict, String log) {
    RecordedVerdict recordedVerdict = job.recordedVerdict();
    List<String> differences = recordedVerdict.differencesFrom(verdict);
    if (differences.isEmpty()) {
      confirmed.incrementAndGet();
      return;
    }
    context.notices().detail(log);
    String detail = Wording.list(differences, MAX_NAMED);
    List<String> others =
        recordedVerdict.otherConditions(prepared, ResourceLimits.of(settings.sandbox()));
    if (!others.isEmpty()) {
      detail += "; unlike this regrade, the run says it had " + String.join(", ", others);
    }
    differs(job, detail);
  }

  private static void differs(Job job, String detail) {
    if (job.recordedVerdict().result().solutionRedacted()) {
      // Anyone can set the flag, so it explains a difference and never excuses one.
      job.found(
          Kind.NOT_REGRADED,
          "a secret was taken out of its solution, and what is left grades differently: " + detail);
    } else {
      job.found(Kind.DIFFERS, detail);
    }
  }
}
