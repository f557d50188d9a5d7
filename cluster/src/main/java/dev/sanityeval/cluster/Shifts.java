package dev.sanityeval.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.sanityeval.config.AgentSettings;
import dev.sanityeval.config.Allowances;
import dev.sanityeval.config.Caps;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.process.Cancelled;
import dev.sanityeval.process.Processes;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Profile;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.run.Station;
import dev.sanityeval.storage.Scratch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The jobs that a worker is set up for, each from its first use until it has long been idle. */
final class Shifts implements Closeable {
  private static final Duration LONGEST_IDLE = Duration.ofMinutes(5);

  private final Context context;
  private final Store store;
  private final Worker.Terms terms;
  private final Scratch scratch;

  private final List<Shift> open = new ArrayList<>();
  private boolean stopping;

  Shifts(Context context, Store store, Worker.Terms terms) throws IOException {
    this.context = context;
    this.store = store;
    this.terms = terms;
    scratch = Scratch.in(context.environment().tempFolder());
  }

  Profile profile(Messages.Wanted wanted) {
    requirePermits(wanted.choice().agent(), wanted.choice().allowances());
    return Profile.of(context, wanted.choice(), wanted.mock());
  }

  /** Each of these puts something of this machine's within an agent's reach. */
  private void requirePermits(String agent, Allowances asked) {
    AgentSettings own = context.settings().agents().get(agent);
    List<String> refused = new ArrayList<>(asked.flags());
    refused.remove("--disable-mcp");
    refused.removeAll(
        terms.permits().and(own == null ? Allowances.NONE : own.allowances()).flags());
    if (!refused.isEmpty()) {
      throw new InputException(
          "does not permit %s. Start it with the same, or leave that out."
              .formatted(String.join(" ", refused)));
    }
  }

  /**
   * Sets the job up, unless it is, and holds it until {@link Shift#close}.
   *
   * @throws InputException if this worker cannot, or may not, run it as it was planned
   */
  Shift enter(String job) throws IOException {
    Shift shift = find(job);
    try {
      shift.setUp();
      return shift;
    } catch (IOException | RuntimeException e) {
      shift.cancel();
      shift.close();
      throw e;
    }
  }

  private synchronized Shift find(String job) {
    if (stopping) {
      throw new Cancelled();
    }
    Shift shift =
        open.stream()
            .filter(one -> one.job.equals(job) && !one.processes.isCancelled())
            .findFirst()
            .orElse(null);
    if (shift == null) {
      shift = new Shift(job);
      open.add(shift);
    }
    shift.users++;
    return shift;
  }

  Scratch scratch() {
    return scratch;
  }

  /** Ends every trial, and takes no other. */
  synchronized void cancel() {
    stopping = true;
    open.forEach(Shift::cancel);
  }

  void closeIdle() throws IOException {
    List<Shift> idle;
    synchronized (this) {
      idle = open.stream().filter(Shift::isOver).toList();
      open.removeAll(idle);
    }
    for (Shift shift : idle) {
      shift.takeDown();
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
  final class Shift implements Closeable {
    private final String job;
    private final Processes processes = context.processes().sibling();
    private final Path folder = scratch.fresh("job");
    private final Stopwatch sinceUse = Stopwatch.createStarted();
    private int users;
    private @Nullable Station station;
    private Caps caps = Caps.NONE;

    private Shift(String job) {
      this.job = job;
    }

    private synchronized void setUp() throws IOException {
      processes.checkCancelled();
      if (station != null) {
        return;
      }
      Job wanted = Job.fetch(job, store);
      for (RunConfig config : wanted.entrants()) {
        requirePermits(config.agent(), config.allowances());
        if (config.noSandbox() != terms.noSandbox()) {
          throw new InputException(
              "only one of this worker and the run has --no-sandbox. Give it to both, or to neither.");
        }
        caps = config.runCaps();
      }
      List<Path> secrets = new ArrayList<>(List.of(scratch.root()));
      if (store instanceof FolderStore(Path root)) {
        secrets.add(root);
      }
      context
          .environment()
          .get(Server.CLIENT_KEY)
          .map(context.environment()::path)
          .ifPresent(secrets::add);
      station =
          Station.open(
              context.withTasksDir(folder.resolve(Job.TASKS)).withProcesses(processes),
              wanted.unpack(store, folder),
              wanted.sandbox(),
              secrets);
    }

    synchronized Station station() {
      return requireNonNull(station);
    }

    synchronized Caps caps() {
      return caps;
    }

    /** Ends all its trials. Those that the server still wants start again in a new shift. */
    void cancel() {
      processes.cancel();
    }

    private boolean isOver() {
      return users == 0
          && (processes.isCancelled() || sinceUse.elapsed().compareTo(LONGEST_IDLE) > 0);
    }

    private synchronized void takeDown() throws IOException {
      try (Scratch.Folder _ = new Scratch.Folder(folder)) {
        if (station != null) {
          station.close();
        }
      }
    }

    @Override
    public void close() throws IOException {
      synchronized (Shifts.this) {
        users--;
        sinceUse.reset().start();
      }
      closeIdle();
    }
  }
}
