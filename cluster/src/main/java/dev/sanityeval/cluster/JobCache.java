package dev.sanityeval.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.ClusterProvider.WorkerLimits;
import dev.sanityeval.eval.WorkerTrialRunner;
import dev.sanityeval.eval.plan.AgentDescriptor;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Processes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The jobs that a worker is set up for, each from its first use until its idle timeout. */
final class JobCache implements Closeable {
  private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(5);

  private final CommandContext context;
  private final ClusterStore store;
  private final WorkerLimits limits;
  private final TempFolders scratch;

  private final List<OpenJob> open = new ArrayList<>();
  private boolean stopping;

  JobCache(CommandContext context, ClusterStore store, WorkerLimits limits) throws IOException {
    this.context = context;
    this.store = store;
    this.limits = limits;
    scratch = TempFolders.in(context.environment().tempFolder());
  }

  AgentDescriptor descriptor(ClusterMessages.AgentQuery wanted) {
    requirePermits(wanted.selection().agent(), wanted.selection().capabilities());
    return AgentDescriptor.of(context, wanted.selection(), wanted.mock());
  }

  /** Each capability exposes something of this machine to an agent, so the owner must permit it. */
  private void requirePermits(String agent, AgentCapabilities asked) {
    AgentSettings own = context.settings().agents().get(agent);
    List<String> refused = new ArrayList<>(asked.flags());
    refused.remove("--disable-mcp");
    refused.removeAll(
        limits.permits().and(own == null ? AgentCapabilities.NONE : own.capabilities()).flags());
    if (!refused.isEmpty()) {
      throw new InputException(
          "does not permit %s. Start it with the same, or leave that out."
              .formatted(String.join(" ", refused)));
    }
  }

  /**
   * Sets the job up if needed, and keeps it open until {@link OpenJob#close}.
   *
   * @throws InputException if this worker cannot, or may not, run it as it was planned
   */
  OpenJob enter(String job) throws IOException {
    OpenJob openJob = find(job);
    try {
      openJob.setUp();
      return openJob;
    } catch (IOException | RuntimeException e) {
      openJob.cancel();
      openJob.close();
      throw e;
    }
  }

  private synchronized OpenJob find(String job) {
    if (stopping) {
      throw new CancelledException();
    }
    OpenJob openJob =
        open.stream()
            .filter(one -> one.job.equals(job) && !one.processes.isCancelled())
            .findFirst()
            .orElse(null);
    if (openJob == null) {
      openJob = new OpenJob(job);
      open.add(openJob);
    }
    openJob.users++;
    return openJob;
  }

  TempFolders scratch() {
    return scratch;
  }

  /** Cancels every trial, and accepts no more. */
  synchronized void cancel() {
    stopping = true;
    open.forEach(OpenJob::cancel);
  }

  void closeIdle() throws IOException {
    List<OpenJob> idle;
    synchronized (this) {
      idle = open.stream().filter(OpenJob::isExpired).toList();
      open.removeAll(idle);
    }
    for (OpenJob openJob : idle) {
      openJob.tearDown();
    }
  }

  @Override
  public void close() throws IOException {
    try (scratch) {
      cancel();
      closeIdle();
    }
  }

  /** One job on this worker, with processes of its own. */
  final class OpenJob implements Closeable {
    private final String job;
    private final Processes processes = context.processes().sibling();
    private final Path folder = scratch.fresh("job");
    private final Stopwatch sinceUse = Stopwatch.createStarted();
    private int users;
    private @Nullable WorkerTrialRunner runner;
    private SpendingCaps caps = SpendingCaps.NONE;

    private OpenJob(String job) {
      this.job = job;
    }

    private synchronized void setUp() throws IOException {
      processes.checkCancelled();
      if (runner != null) {
        return;
      }
      ClusterJob wanted = ClusterJob.fetch(job, store);
      for (RunConfig config : wanted.agents()) {
        requirePermits(config.agent(), config.capabilities());
        if (config.trial().noSandbox() != limits.noSandbox()) {
          throw new InputException(
              "only one of this worker and the run has --no-sandbox. Give it to both, or to neither.");
        }
        caps = config.schedule().caps();
      }
      List<Path> secrets = new ArrayList<>(List.of(scratch.root()));
      if (store instanceof FolderStore(Path root)) {
        secrets.add(root);
      }
      ProcessEnvironment environment = context.environment();
      environment.get(TemporalConnection.CLIENT_KEY).map(environment::path).ifPresent(secrets::add);
      runner =
          WorkerTrialRunner.open(
              context.withTasksDir(folder.resolve(ClusterJob.TASKS)).withProcesses(processes),
              wanted.unpack(store, folder),
              wanted.sandbox(),
              secrets);
    }

    synchronized WorkerTrialRunner runner() {
      return requireNonNull(runner);
    }

    synchronized SpendingCaps caps() {
      return caps;
    }

    /** Cancels all its trials. Those that the server retries start again in a new OpenJob. */
    void cancel() {
      processes.cancel();
    }

    private boolean isExpired() {
      return users == 0
          && (processes.isCancelled() || sinceUse.elapsed().compareTo(IDLE_TIMEOUT) > 0);
    }

    private synchronized void tearDown() throws IOException {
      try (TempFolders.Folder _ = new TempFolders.Folder(folder)) {
        if (runner != null) {
          runner.close();
        }
      }
    }

    @Override
    public void close() throws IOException {
      synchronized (JobCache.this) {
        users--;
        sinceUse.reset().start();
      }
      closeIdle();
    }
  }
}
