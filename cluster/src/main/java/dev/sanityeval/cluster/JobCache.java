package dev.sanityeval.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.WorkerTrialRunner;
import dev.sanityeval.eval.plan.AgentDescriptor;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.config.AgentSettings;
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

/** The jobs that a worker is set up for, each from its first use until it has long been idle. */
final class JobCache implements Closeable {
  private static final Duration MAX_IDLE_LENGTH = Duration.ofMinutes(5);

  private final CommandContext context;
  private final ClusterStore store;
  private final Worker.Options terms;
  private final TempFolders scratch;

  private final List<OpenJob> open = new ArrayList<>();
  private boolean stopping;

  JobCache(CommandContext context, ClusterStore store, Worker.Options terms) throws IOException {
    this.context = context;
    this.store = store;
    this.terms = terms;
    scratch = TempFolders.in(context.environment().tempFolder());
  }

  AgentDescriptor profile(ClusterMessages.Wanted wanted) {
    requirePermits(wanted.selection().agent(), wanted.selection().capabilities());
    return AgentDescriptor.of(context, wanted.selection(), wanted.mock());
  }

  /** Each of these puts something of this machine's within an agent's reach. */
  private void requirePermits(String agent, AgentCapabilities asked) {
    AgentSettings own = context.settings().agents().get(agent);
    List<String> refused = new ArrayList<>(asked.flags());
    refused.remove("--disable-mcp");
    refused.removeAll(
        terms.permits().and(own == null ? AgentCapabilities.NONE : own.capabilities()).flags());
    if (!refused.isEmpty()) {
      throw new InputException(
          "does not permit %s. Start it with the same, or leave that out."
              .formatted(String.join(" ", refused)));
    }
  }

  /**
   * Sets the job up, unless it is, and holds it until {@link OpenJob#close}.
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

  /** Ends every trial, and takes no other. */
  synchronized void cancel() {
    stopping = true;
    open.forEach(OpenJob::cancel);
  }

  void closeIdle() throws IOException {
    List<OpenJob> idle;
    synchronized (this) {
      idle = open.stream().filter(OpenJob::isOver).toList();
      open.removeAll(idle);
    }
    for (OpenJob openJob : idle) {
      openJob.takeDown();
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
    private @Nullable WorkerTrialRunner station;
    private SpendingCaps caps = SpendingCaps.NONE;

    private OpenJob(String job) {
      this.job = job;
    }

    private synchronized void setUp() throws IOException {
      processes.checkCancelled();
      if (station != null) {
        return;
      }
      ClusterJob wanted = ClusterJob.fetch(job, store);
      for (RunConfig config : wanted.agents()) {
        requirePermits(config.agent(), config.capabilities());
        if (config.trial().noSandbox() != terms.noSandbox()) {
          throw new InputException(
              "only one of this worker and the run has --no-sandbox. Give it to both, or to neither.");
        }
        caps = config.schedule().caps();
      }
      List<Path> secrets = new ArrayList<>(List.of(scratch.root()));
      if (store instanceof FolderStore(Path root)) {
        secrets.add(root);
      }
      context
          .environment()
          .get(TemporalConnection.CLIENT_KEY)
          .map(context.environment()::path)
          .ifPresent(secrets::add);
      station =
          WorkerTrialRunner.open(
              context.withTasksDir(folder.resolve(ClusterJob.TASKS)).withProcesses(processes),
              wanted.unpack(store, folder),
              wanted.sandbox(),
              secrets);
    }

    synchronized WorkerTrialRunner station() {
      return requireNonNull(station);
    }

    synchronized SpendingCaps caps() {
      return caps;
    }

    /** Ends all its trials. Those that the server still wants start again in a new shift. */
    void cancel() {
      processes.cancel();
    }

    private boolean isOver() {
      return users == 0
          && (processes.isCancelled() || sinceUse.elapsed().compareTo(MAX_IDLE_LENGTH) > 0);
    }

    private synchronized void takeDown() throws IOException {
      try (TempFolders.Folder _ = new TempFolders.Folder(folder)) {
        if (station != null) {
          station.close();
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
