package dev.sanityeval.run;

import dev.sanityeval.agent.Contestant;
import dev.sanityeval.cache.CacheFolder;
import dev.sanityeval.config.Consent;
import dev.sanityeval.config.Environment;
import dev.sanityeval.config.KeyPlaces;
import dev.sanityeval.config.Price;
import dev.sanityeval.config.SandboxKind;
import dev.sanityeval.config.Settings;
import dev.sanityeval.config.SettingsLoader;
import dev.sanityeval.engine.Image;
import dev.sanityeval.gateway.Gateway;
import dev.sanityeval.grade.Exam;
import dev.sanityeval.grade.Grader;
import dev.sanityeval.grade.RewardGrader;
import dev.sanityeval.grade.TestRunner;
import dev.sanityeval.model.PriceList;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.process.Futures;
import dev.sanityeval.sandbox.Backend;
import dev.sanityeval.sandbox.Backends;
import dev.sanityeval.sandbox.Host;
import dev.sanityeval.sandbox.Isolation;
import dev.sanityeval.sandbox.Limits;
import dev.sanityeval.sandbox.Shares;
import dev.sanityeval.sandbox.Wall;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.task.Catalog;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Installer;
import dev.sanityeval.toolchain.Kit;
import dev.sanityeval.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This machine, made ready to run and grade: a proven sandbox, the caches and a scratch folder. */
public final class Workbench implements AutoCloseable {
  private final Scratch scratch;
  private final Host host;
  private final Clock clock;
  private final Map<String, Price> usersPrices;
  private final Backend backend;
  private final Limits limits;
  private final Shares shares;
  private final Duration testTimeout;
  private final Installer installer;
  private final Grader grader;
  private final Consent consent;
  private final Map<String, FutureTask<RewardGrader>> rewardGraders = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable Image> firstImage = new AtomicReference<>();
  private @Nullable Gateway gateway;

  private Workbench(
      Host host,
      CacheFolder cache,
      Backend backend,
      Settings settings,
      Shares shares,
      Clock clock) {
    this.host = host;
    this.clock = clock;
    usersPrices = settings.prices();
    this.scratch = host.scratch();
    this.backend = backend;
    this.shares = shares;
    limits = Limits.of(settings.sandbox());
    testTimeout = settings.testTimeout();
    installer =
        new Installer(
            host, cache, backend, limits, settings.images(), settings.sandbox().consent());
    consent = settings.sandbox().consent();
    TestRunner runner = new TestRunner(backend, scratch, limits, shares.writable());
    grader =
        new Grader(
            runner,
            cache,
            host.notices(),
            backend.isolation(limits, Isolation.Network.NONE) + " " + shares.writable());
  }

  /**
   * @param hidden what no sandbox may see, beside the harness's own files and folders
   * @throws EnvironmentException if isolation cannot be had
   */
  public static Workbench open(
      Context context, Settings settings, Shares shares, boolean noSandbox, List<Path> hidden)
      throws IOException {
    if (noSandbox) {
      context
          .notices()
          .warn("--no-sandbox: commands can reach your files, your network and the hidden tests");
    }
    return open(
        context,
        settings,
        shares,
        hidden,
        backends -> noSandbox ? backends.unconfined() : backends.of(settings.sandbox().backend()));
  }

  /** With the container engine that was chosen, else the first that answers. */
  public static Workbench openEngine(Context context, Settings settings) throws IOException {
    SandboxKind chosen = settings.sandbox().backend();
    List<SandboxKind> kinds =
        chosen.isEngine() ? List.of(chosen) : List.of(SandboxKind.DOCKER, SandboxKind.PODMAN);
    return open(context, settings, Shares.NONE, List.of(), backends -> backends.first(kinds));
  }

  private interface Choice {
    Backend among(Backends backends) throws IOException;
  }

  private static Workbench open(
      Context context, Settings settings, Shares shares, List<Path> hidden, Choice choice)
      throws IOException {
    Environment environment = context.environment();
    CacheFolder cache = context.cache(settings);
    Scratch scratch = Scratch.in(environment.tempFolder());
    try {
      List<Path> all = new ArrayList<>(hidden);
      all.addAll(KeyPlaces.reserve(environment));
      Host host =
          new Host(
              environment,
              context.product(),
              context.processes(),
              scratch,
              context.conda(cache),
              context.notices());
      Backend backend =
          choice.among(new Backends(host, wall(context, settings, shares, scratch, all)));
      if (backend.containers().isEmpty() && !settings.images().byToolchain().isEmpty()) {
        context
            .notices()
            .info(
                "The images under [docker] are unused: only --sandbox docker and podman run images");
      }
      return new Workbench(host, cache, backend, settings, shares, context.clock());
    } catch (IOException | RuntimeException e) {
      scratch.close();
      throw e;
    }
  }

  /** Around the harness's own files and folders, and those that are named. */
  public static Wall wall(
      Context context, Settings settings, Shares shares, Scratch scratch, List<Path> hidden)
      throws IOException {
    List<Path> all = new ArrayList<>(hidden);
    all.addAll(context.product().ownFiles());
    all.addAll(context.cache(settings).shelves());
    all.addAll(settings.files());
    all.addAll(SettingsLoader.usualFiles(context.environment()));
    all.addAll(shares.masked());
    all.addAll(
        List.of(
            scratch.root(),
            settings.sessionDir(),
            context.environment().path(Context.RESULTS_FOLDER)));
    all.addAll(taskFolders(context.tasksDir()));
    return Wall.around(all);
  }

  /** Each task by itself, so that the rest of a tasks folder can be shared. */
  private static List<Path> taskFolders(@Nullable Path tasksDir) throws IOException {
    return tasksDir == null
        ? List.of()
        : Catalog.folders(tasksDir).stream()
            .flatMap(folder -> Stream.of("", "solution", "wrong", "hidden").map(folder::resolve))
            .toList();
  }

  /** Installs whatever the task still needs. */
  public Exam exam(TaskContent content, Toolchain toolchain) throws IOException {
    Integer seconds = content.task().testSeconds();
    Kit kit = installer.kit(toolchain, content);
    firstImage.compareAndSet(null, kit.image());
    return new Exam(content, kit, seconds == null ? testTimeout : Duration.ofSeconds(seconds));
  }

  public Installer installer() {
    return installer;
  }

  public Grader grader() {
    return grader;
  }

  /**
   * For a task that is graded by its reward, which is proven here first.
   *
   * @throws EnvironmentException if it does not work here
   */
  public RewardGrader rewardGrader(Exam exam) throws IOException {
    FutureTask<RewardGrader> once =
        rewardGraders.computeIfAbsent(
            exam.content().hash(),
            _ ->
                new FutureTask<>(() ->
                    grader.byReward(
                        exam, backend.containers().orElseThrow(), host, limits, consent)));
    once.run();
    return Futures.await(once);
  }

  /** An image that a task has been made ready in. */
  Optional<Image> firstImage() {
    return Optional.ofNullable(firstImage.get());
  }

  Scratch scratch() {
    return scratch;
  }

  public Isolation isolation(Isolation.Network network) {
    return backend.isolation(limits, network);
  }

  Contestant.Venue venue() {
    return new Contestant.Venue(backend, limits, shares.all(), host, this::gateway);
  }

  private synchronized Gateway gateway() throws IOException {
    if (gateway == null) {
      gateway = new Gateway(host.environment(), PriceList.load(host.product(), usersPrices), clock);
    }
    return gateway;
  }

  @Override
  public synchronized void close() throws IOException {
    try (scratch;
        backend) {
      if (gateway != null) {
        gateway.close();
      }
    }
  }
}
