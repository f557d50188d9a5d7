package dev.sanityeval.grading.reward;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.task.EnvironmentSpec;
import dev.sanityeval.domain.task.GradingSpec;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.MutableContainer;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.environment.sandbox.container.ContainerBackend;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.support.config.TaskGrants;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.CappedLog;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Redactor;
import dev.sanityeval.support.io.TempFolders;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/**
 * Runs a task's test script on the files of an agent's container, and reads the reward.
 *
 * <p>The tests run in a new container, made from those files once the agent's has been removed. So
 * no process of the agent is left, and the tests and the reward's folder are nothing it has seen.
 */
final class RewardRunner {
  private static final String TEST_NAME = "reward";

  private static final String SOURCE = "/run/sanity/task";
  private static final String REWARDS = "/logs/verifier";
  private static final long MAX_OUTPUT_BYTES = 64L << 20;
  private static final Duration MOMENT = Duration.ofMinutes(2);

  // A script with no #! line is for bash, as Harbor runs it.
  private static final String RUN =
      """
      cp -R %s/. "$1" && chmod +x "$1/$2" || exit
      read -r first < "$1/$2"
      case $first in '#!'*) ;; *) command -v bash > /dev/null && exec bash "$1/$2" ;; esac
      "$1/$2"
      """
          .formatted(SOURCE);

  private final ContainerBackend containers;
  private final HostServices host;
  private final ResourceLimits limits;
  private final Map<String, String> solutionVariables;
  private final Semaphore cores;
  private final TaskContent content;
  private final EnvironmentSpec.OwnContainer task;
  private final Duration timeout;
  private final String version;
  private final ContainerImage image;
  private final Set<String> secrets = ConcurrentHashMap.newKeySet();
  private final MutableContainer.Config agentConfig;
  private final MutableContainer.Config testConfig;

  /**
   * @throws EnvironmentException if the task asks for what the user has not granted
   */
  RewardRunner(
      GradingServices services, TaskContent content, GradingSpec.Reward spec, Toolchain toolchain)
      throws IOException {
    this.content = content;
    host = services.host();
    cores = services.cores();
    timeout = services.testTimeout(content.task());
    version = toolchain.name();
    task = (EnvironmentSpec.OwnContainer) content.task().environment();
    image = services.installer().image(toolchain, content, task);
    containers = ContainerBackend.of(services.backend()).orElseThrow();
    TaskGrants grants = services.settings().sandbox().grants();
    // The task's own limits can only lower the user's.
    ResourceLimits usersLimits = services.limits();
    if (!image.volumes().isEmpty() && !containers.engine().info().podman()) {
      throw new EnvironmentException(
          FailureKind.UNSOUND_TASK,
          "The image of %s declares the volume %s, whose files Docker would not keep for the tests. Take the VOLUME out, or use --sandbox podman."
              .formatted(content.task().id(), image.volumes().getFirst()));
    }
    limits =
        new ResourceLimits(
            Math.min(
                usersLimits.memoryBytes(),
                (long) requireNonNullElse(task.memoryMebibytes(), Integer.MAX_VALUE) << 20),
            usersLimits.pids(),
            Stream.of(usersLimits.cpus(), task.cpus())
                .filter(Objects::nonNull)
                .min(Comparator.comparingDouble(cpus -> requireNonNull(cpus)))
                .orElse(null));
    solutionVariables = grants.fill(spec.solutionVariables(), host.environment(), secrets::add);
    agentConfig = config(task.agent(), grants);
    Map<String, String> testVariables = new TreeMap<>(task.agent().variables());
    testVariables.putAll(spec.tests().variables());
    testConfig = config(new EnvironmentSpec.RunAs(spec.tests().user(), testVariables), grants);
  }

  private MutableContainer.Config config(EnvironmentSpec.RunAs phase, TaskGrants grants)
      throws IOException {
    String user = requireNonNullElse(phase.user(), image.user().isEmpty() ? "0" : image.user());
    String workdir =
        requireNonNullElse(task.workdir(), image.workdir().isEmpty() ? "/" : image.workdir());
    Map<String, String> variables =
        grants.fill(phase.variables(), host.environment(), secrets::add);
    ByteArrayOutputStream home = new ByteArrayOutputStream();
    // Only the engine knows the user's home, and this shows too that the user exists.
    MutableContainer.Config guess =
        new MutableContainer.Config(user, "/", Sandbox.HOME, Map.of(), limits, false);
    try (TempFolders.Folder unused = host.scratch().folder("probe");
        Sandbox sandbox =
            containers.open(
                SandboxSpec.sealed(
                    unused.path(),
                    List.of(new MutableContainer(image, guess, false).mount()),
                    limits))) {
      sandbox.run(
          Invocation.of(List.of("/bin/sh", "-c", "printf %s \"$HOME\""), MOMENT)
              .withOutputLimit(1000),
          home);
    }
    String found = home.toString(UTF_8);
    return new MutableContainer.Config(
        user,
        workdir,
        found.matches("(/[\\w.-]+)+") ? found : Sandbox.HOME,
        variables,
        limits,
        task.network() && grants.network());
  }

  /** The values of the user's that the task is given. */
  Set<String> secrets() {
    return secrets;
  }

  /** A new container for one agent to work in. */
  ContainerEnvironment newEnvironment() {
    return new ContainerEnvironment(version, image, newContainer(), !secrets.isEmpty());
  }

  private MutableContainer newContainer() {
    return new MutableContainer(image, agentConfig, true);
  }

  /** Runs a folder's solve.sh on a machine that nothing has used. */
  ExitStatus solve(
      MutableContainer container, FileTree solution, Duration solveTimeout, OutputStream log)
      throws IOException {

    try (TempFolders.Folder files = stage(solution);
        Sandbox sandbox = open(container, files, "/solution")) {
      return sandbox.run(
          script("/solution", GradingSpec.Reward.SOLVE_SCRIPT, solveTimeout)
              .withVariables(solutionVariables),
          log);
    }
  }

  /** Grades what a solution leaves; an empty one does nothing. */
  Verdict tryOut(FileTree solution, OutputStream log) throws IOException {
    try (MutableContainer container = newContainer()) {
      if (!solution.paths().isEmpty()) {
        solve(
            container,
            solution,
            Duration.ofSeconds(requireNonNullElse(content.task().agentSeconds(), 600)),
            log);
      }
      return grade(container, log);
    }
  }

  /**
   * Shows that the reference earns the full reward here, and that doing nothing earns none.
   *
   * @throws EnvironmentException if not
   */
  void prove() throws IOException {
    String id = content.task().id();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Verdict verdict;
    boolean hasReference = content.hasReference();
    try (OutputStream excerpt = CappedLog.excerpt(printed)) {
      verdict = tryOut(content.reference(), excerpt);
    }
    Verdict.FailureReason failureReason = verdict.failure();
    // With no reference, the tests must at least get as far as a reward.
    if (failureReason != null && (hasReference || verdict.tests().isEmpty())) {
      throw new EnvironmentException(
          hasReference ? FailureKind.REFERENCE_FAILED : FailureKind.RUNNER_MISSING,
          "%s of %s does not pass on this machine: %s. %s"
              .formatted(
                  hasReference ? "The reference" : "The test script",
                  id,
                  failureReason.message(),
                  task.network() && !agentConfig.online()
                      ? "It ran with no network. " + TaskGrants.NETWORK_FIX
                      : "")
              .strip(),
          new Redactor(secrets).redact(printed.toString(UTF_8)));
    }
    if ((hasReference ? tryOut(FileTree.EMPTY, OutputStream.nullOutputStream()) : verdict).score()
        > 0) {
      throw new EnvironmentException(
          FailureKind.UNSOUND_TASK,
          "Doing nothing earns a reward in "
              + id
              + ". Fix "
              + GradingSpec.Reward.TESTS
              + GradingSpec.Reward.TEST_SCRIPT
              + ".");
    }
  }

  /** What a proof depends on, beside the task. */
  String conditions() {
    return image.id()
        + agentConfig.online()
        + limits
        + Blake3.of(agentConfig.variables() + " " + testConfig.variables());
  }

  /** Grades a machine whose sandbox has been closed. */
  Verdict grade(MutableContainer worked, OutputStream log) throws IOException {
    cores.acquireUninterruptibly();
    try (TempFolders.Folder tests = stage(content.hiddenTests())) {
      Optional<ContainerImage> files = worked.files();
      // Twice, so that one mishap of the engine is not laid to the agent.
      for (int tries = 0; files.isPresent() && tries < 2; tries++) {
        try {
          return test(files.get(), tests, log);
        } catch (EnvironmentException e) {
          // The untouched image shows whether the engine or the agent's changes are to blame.
          containers.checkImage(image, limits);
          if (files.get().equals(image)) {
            throw e;
          }
          log.write(("HARNESS: " + e.getMessage() + "\n" + e.log()).getBytes(UTF_8));
        }
      }
      return without(
          FailureKind.CONTAINER_BROKEN,
          "the agent left its container unfit to run the tests",
          new ExitStatus(ExitStatus.Reason.NOT_STARTED, 127, Duration.ZERO));
    } finally {
      cores.release();
    }
  }

  private Verdict test(ContainerImage files, TempFolders.Folder tests, OutputStream log)
      throws IOException {
    try (Sandbox sandbox =
        open(new MutableContainer(files, testConfig, false), tests, "/tests", REWARDS)) {
      ExitStatus exit = sandbox.run(script("/tests", GradingSpec.Reward.TEST_SCRIPT, timeout), log);
      if (exit.reason() != ExitStatus.Reason.EXITED) {
        return without(
            exit.exhausted().orElse(FailureKind.TEST_TIMEOUT),
            "the tests " + exit.describe(),
            exit);
      }
      String json = read(sandbox, "reward.json");
      String text = read(sandbox, "reward.txt");
      OptionalDouble reward = RewardFile.of(json, text);
      if (reward.isEmpty()) {
        return without(
            FailureKind.NO_REWARD,
            "the tests left no number in " + REWARDS + "/reward.json or reward.txt",
            exit);
      }
      String number = Wording.number(reward.getAsDouble());
      boolean disagree = !text.isBlank() && !RewardFile.of("", text).equals(reward);
      log.write(
          "HARNESS: reward=%s%s\n"
              .formatted(number, disagree ? ", by reward.json; reward.txt disagrees" : "")
              .getBytes(UTF_8));
      boolean passed = reward.getAsDouble() >= 1;
      return new Verdict(
          Math.clamp(reward.getAsDouble(), 0, 1),
          TrialResult.BY_REWARD,
          List.of(new TestResult(TEST_NAME, true, passed ? TestStatus.PASSED : TestStatus.FAILED)),
          exit,
          passed
              ? null
              : new Verdict.FailureReason(FailureKind.TESTS_FAILED, "the reward is " + number));
    }
  }

  private static Verdict without(FailureKind kind, String message, ExitStatus exit) {
    return new Verdict(
        0, TrialResult.BY_REWARD, List.of(), exit, new Verdict.FailureReason(kind, message));
  }

  private static String read(Sandbox sandbox, String name) throws IOException {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    // What the tests left running must not print into the answer.
    sandbox.endProcesses();
    sandbox.run(
        Invocation.of(
                List.of("/bin/sh", "-c", "[ -f \"$0\" ] && cat \"$0\"", REWARDS + "/" + name),
                MOMENT)
            .withOutputLimit(64 << 10),
        content);
    return content.toString(UTF_8);
  }

  private TempFolders.Folder stage(FileTree files) throws IOException {
    TempFolders.Folder folder = host.scratch().folder("task");
    files.writeTo(folder.path());
    FileOps.openToAll(folder.path());
    return folder;
  }

  /**
   * @param fresh folders that start empty, whatever the image has there
   */
  private Sandbox open(MutableContainer container, TempFolders.Folder files, String... fresh)
      throws IOException {
    List<Mount> mounts =
        new ArrayList<>(List.of(container.mount(), new Mount.Bind(files.path(), SOURCE, false)));
    Stream.of(fresh).forEach(folder -> mounts.add(new Mount.Empty(folder)));
    return containers.open(SandboxSpec.sealed(files.path(), mounts, limits));
  }

  private static Invocation script(String folder, String name, Duration timeout) {
    return Invocation.of(List.of("/bin/sh", "-c", RUN, "sh", folder, name), timeout)
        .withOutputLimit(MAX_OUTPUT_BYTES);
  }
}
