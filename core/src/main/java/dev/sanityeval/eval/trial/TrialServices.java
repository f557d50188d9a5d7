package dev.sanityeval.eval.trial;

import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.SandboxBackends;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.HiddenPaths;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.environment.sandbox.container.ContainerBackend;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.ToolchainInstaller;
import dev.sanityeval.gateway.llm.PriceList;
import dev.sanityeval.gateway.server.Gateway;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.reward.RewardRunner;
import dev.sanityeval.grading.tests.TestRunner;
import dev.sanityeval.grading.tests.TestSuiteRunner;
import dev.sanityeval.support.config.Price;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.config.SettingsLoader;
import dev.sanityeval.support.config.SigningKeyPaths;
import dev.sanityeval.support.config.TaskGrants;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.Futures;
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
public final class TrialServices implements AutoCloseable {
  private final TempFolders scratch;
  private final HostServices host;
  private final Clock clock;
  private final Map<String, Price> usersPrices;
  private final SandboxBackend backend;
  private final ResourceLimits limits;
  private final SharedPaths shares;
  private final Duration testTimeout;
  private final ToolchainInstaller installer;
  private final TestSuiteRunner grader;
  private final TaskGrants grants;
  private final Map<String, FutureTask<RewardRunner>> rewardGraders = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable ContainerImage> firstImage = new AtomicReference<>();
  private @Nullable Gateway gateway;

  private TrialServices(
      HostServices host,
      CacheFolder cache,
      SandboxBackend backend,
      Settings settings,
      SharedPaths shares,
      Clock clock) {
    this.host = host;
    this.clock = clock;
    usersPrices = settings.prices();
    this.scratch = host.scratch();
    this.backend = backend;
    this.shares = shares;
    limits = ResourceLimits.of(settings.sandbox());
    testTimeout = settings.testTimeout();
    installer =
        new ToolchainInstaller(
            host, cache, backend, limits, settings.images(), settings.sandbox().grants());
    grants = settings.sandbox().grants();
    TestRunner runner = new TestRunner(backend, scratch, limits, shares.writable());
    grader =
        new TestSuiteRunner(
            runner,
            cache,
            host.notices(),
            backend.isolation(limits, Isolation.Network.NONE) + " " + shares.writable());
  }

  /**
   * @param hidden what no sandbox may see, beside the harness's own files and folders
   * @throws EnvironmentException if isolation cannot be had
   */
  public static TrialServices open(
      CommandContext context,
      Settings settings,
      SharedPaths shares,
      boolean noSandbox,
      List<Path> hidden)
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
  public static TrialServices openEngine(CommandContext context, Settings settings)
      throws IOException {
    SandboxKind chosen = settings.sandbox().backend();
    List<SandboxKind> kinds =
        chosen.isEngine() ? List.of(chosen) : List.of(SandboxKind.DOCKER, SandboxKind.PODMAN);
    return open(context, settings, SharedPaths.NONE, List.of(), backends -> backends.first(kinds));
  }

  private interface Choice {
    SandboxBackend among(SandboxBackends backends) throws IOException;
  }

  private static TrialServices open(
      CommandContext context,
      Settings settings,
      SharedPaths shares,
      List<Path> hidden,
      Choice choice)
      throws IOException {
    ProcessEnvironment environment = context.environment();
    CacheFolder cache = context.cache(settings);
    TempFolders scratch = TempFolders.in(environment.tempFolder());
    try {
      List<Path> all = new ArrayList<>(hidden);
      all.addAll(SigningKeyPaths.reserve(environment));
      HostServices host =
          new HostServices(
              environment,
              context.installation(),
              context.processes(),
              scratch,
              context.conda(cache),
              context.notices());
      SandboxBackend backend =
          choice.among(
              new SandboxBackends(host, hiddenPaths(context, settings, shares, scratch, all)));
      if (!backend.usesImages() && !settings.images().byToolchain().isEmpty()) {
        context
            .notices()
            .info(
                "The images under [docker] are unused: only --sandbox docker and podman run images");
      }
      return new TrialServices(host, cache, backend, settings, shares, context.clock());
    } catch (IOException | RuntimeException e) {
      scratch.close();
      throw e;
    }
  }

  /** Around the harness's own files and folders, and those that are named. */
  public static HiddenPaths hiddenPaths(
      CommandContext context,
      Settings settings,
      SharedPaths shares,
      TempFolders scratch,
      List<Path> hidden)
      throws IOException {
    List<Path> all = new ArrayList<>(hidden);
    all.addAll(context.installation().ownFiles());
    all.addAll(context.cache(settings).categories());
    all.addAll(settings.files());
    all.addAll(SettingsLoader.usualFiles(context.environment()));
    all.addAll(shares.masked());
    all.addAll(
        List.of(
            scratch.root(),
            settings.sessionDir(),
            context.environment().path(CommandContext.RESULTS_FOLDER)));
    all.addAll(taskFolders(context.tasksDir()));
    return HiddenPaths.around(all);
  }

  /** Each task by itself, so that the rest of a tasks folder can be shared. */
  private static List<Path> taskFolders(@Nullable Path tasksDir) throws IOException {
    return tasksDir == null
        ? List.of()
        : TaskCatalog.folders(tasksDir).stream()
            .flatMap(folder -> Stream.of("", "solution", "wrong", "hidden").map(folder::resolve))
            .toList();
  }

  /** Installs whatever the task still needs. */
  public PreparedTask prepared(TaskContent content, Toolchain toolchain) throws IOException {
    Integer seconds = content.task().testSeconds();
    InstalledToolchain installed = installer.installed(toolchain, content);
    firstImage.compareAndSet(null, installed.image());
    return new PreparedTask(
        content, installed, seconds == null ? testTimeout : Duration.ofSeconds(seconds));
  }

  public ToolchainInstaller installer() {
    return installer;
  }

  public TestSuiteRunner grader() {
    return grader;
  }

  /**
   * For a task that is graded by its reward, which is proven here first.
   *
   * @throws EnvironmentException if it does not work here
   */
  public RewardRunner rewardGrader(PreparedTask prepared) throws IOException {
    FutureTask<RewardRunner> once =
        rewardGraders.computeIfAbsent(
            prepared.content().hash(),
            _ ->
                new FutureTask<>(() ->
                    grader.byReward(
                        prepared,
                        ContainerBackend.of(backend).orElseThrow(),
                        host,
                        limits,
                        grants)));
    once.run();
    return Futures.await(once);
  }

  /** An image that a task has been made ready in. */
  public Optional<ContainerImage> firstImage() {
    return Optional.ofNullable(firstImage.get());
  }

  TempFolders scratch() {
    return scratch;
  }

  public Isolation isolation(Isolation.Network network) {
    return backend.isolation(limits, network);
  }

  public ResolvedAgent.AgentRuntime runtime() {
    return new ResolvedAgent.AgentRuntime(backend, limits, shares.all(), host, this::gateway);
  }

  private synchronized Gateway gateway() throws IOException {
    if (gateway == null) {
      gateway =
          new Gateway(host.environment(), PriceList.load(host.installation(), usersPrices), clock);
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
