package dev.sanityeval.grading.reward;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.task.EnvironmentSpec;
import dev.sanityeval.domain.task.GradingSpec;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.MutableContainer;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.environment.sandbox.container.ContainerBackend;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.grading.Captured;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.PausedGradings;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.support.config.TaskGrants;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Redactor;
import dev.sanityeval.support.io.TempFolders;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Runs a task's test script on the files of an agent's container, and reads the reward.
 *
 * <p>The tests run in a new container, made from those files once the agent's has been removed. So
 * no process of the agent is left, and the tests and the reward's folder are never visible to it.
 */
final class RewardRunner {
  private static final String SOURCE = "/run/sanity/task";
  private static final String REWARDS = "/logs/verifier";
  private static final Duration PROBE_TIMEOUT = Duration.ofMinutes(2);

  // A script with no #! line is for bash, as Harbor runs it.
  private static final String RUN =
      """
      cp -R %s/. "$1" && chmod +x "$1/$2" || exit
      read -r first < "$1/$2"
      case $first in '#!'*) ;; *) command -v bash > /dev/null && exec bash "$1/$2" ;; esac
      "$1/$2"
      """
          .formatted(SOURCE);

  private final GradingServices services;
  private final ContainerBackend containers;
  private final ResourceLimits limits;
  private final Map<String, String> solutionVariables;
  private final TaskContent content;
  private final EnvironmentSpec.OwnContainer task;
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
    this.services = services;
    version = toolchain.name();
    task = (EnvironmentSpec.OwnContainer) content.task().environment();
    image = services.installer().image(toolchain, content, task);
    containers = ContainerBackend.of(services.backend()).orElseThrow();
    TaskGrants grants = services.settings().sandbox().grants();
    // The task's own limits can only lower the user's.
    ResourceLimits user = services.limits();
    if (!image.volumes().isEmpty() && !containers.engine().info().podman()) {
      throw new EnvironmentException(
          FailureKind.UNSOUND_TASK,
          "The image of %s declares the volume %s, whose files Docker would not keep for the tests. Take the VOLUME out, or use --sandbox podman."
              .formatted(content.task().id(), image.volumes().getFirst()));
    }
    long memory = (long) requireNonNullElse(task.memoryMebibytes(), Integer.MAX_VALUE) << 20;
    Double cpus =
        Stream.concat(Stream.ofNullable(user.cpus()), Stream.ofNullable(task.cpus()))
            .min(Double::compare)
            .orElse(null);
    limits =
        new ResourceLimits(
            Math.min(user.memoryBytes(), memory), user.pids(), cpus, user.diskBytes());
    solutionVariables =
        grants.expand(spec.solutionVariables(), services.host().environment(), secrets::add);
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
        grants.expand(phase.variables(), services.host().environment(), secrets::add);
    // Only the engine knows the user's home, and this shows too that the user exists.
    MutableContainer.Config guess =
        new MutableContainer.Config(user, "/", Sandbox.HOME, Map.of(), limits, false);
    List<Mount> root = List.of(new MutableContainer(image, guess, false).mount());
    try (TempFolders.Folder unused = services.host().scratch().folder("probe");
        Sandbox sandbox = containers.open(SandboxSpec.sealed(unused.path(), root, limits))) {
      String found = output(sandbox, 1000, "/bin/sh", "-c", "printf %s \"$HOME\"");
      String home = found.matches("(/[\\w.-]+)+") ? found : Sandbox.HOME;
      boolean online = task.network() && grants.network();
      return new MutableContainer.Config(user, workdir, home, variables, limits, online);
    }
  }

  /** The values of the user's variables that are passed to the task. */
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

  /** Runs a folder's solve.sh on a container that nothing has used. */
  ExitStatus solve(
      MutableContainer container, FileTree solution, Duration timeout, OutputStream log)
      throws IOException {
    try (TempFolders.Folder files = stage(solution);
        Sandbox sandbox = open(container, files, "/solution")) {
      Invocation solve = script("/solution", GradingSpec.Reward.SOLVE_SCRIPT, timeout);
      return sandbox.run(solve.withVariables(solutionVariables), log);
    }
  }

  /** Grades what a solution leaves; an empty one does nothing. */
  Verdict gradeSolution(FileTree solution) throws IOException {
    return gradeSolution(solution, OutputStream.nullOutputStream());
  }

  private Verdict gradeSolution(FileTree solution, OutputStream log) throws IOException {
    try (MutableContainer container = newContainer()) {
      if (!solution.paths().isEmpty()) {
        int seconds = requireNonNullElse(content.task().agentSeconds(), 600);
        solve(container, solution, Duration.ofSeconds(seconds), log);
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
    boolean hasReference = content.hasReference();
    Captured<Verdict> run = Captured.of(log -> gradeSolution(content.reference(), log));
    Verdict verdict = run.value();
    Verdict.FailureReason failure = verdict.failure();
    // With no reference, the tests must at least get as far as a reward.
    if (failure != null && (hasReference || verdict.tests().isEmpty())) {
      String what = hasReference ? "The reference" : "The test script";
      boolean offline = task.network() && !agentConfig.online();
      throw new EnvironmentException(
          hasReference ? FailureKind.REFERENCE_FAILED : FailureKind.RUNNER_MISSING,
          "%s of %s does not pass on this machine: %s.".formatted(what, id, failure.message())
              + (offline ? " It ran with no network. " + TaskGrants.NETWORK_FIX : ""),
          new Redactor(secrets).redact(run.output()));
    }
    if ((hasReference ? gradeSolution(FileTree.EMPTY) : verdict).score() > 0) {
      String script = GradingSpec.Reward.TESTS + GradingSpec.Reward.TEST_SCRIPT;
      throw new EnvironmentException(
          FailureKind.UNSOUND_TASK,
          "Doing nothing earns a reward in %s. Fix %s.".formatted(id, script));
    }
  }

  /** What a proof depends on, beside the task. */
  String conditions() {
    String variables = agentConfig.variables() + " " + testConfig.variables();
    return image.id() + agentConfig.online() + limits + Blake3.of(variables);
  }

  /** Grades a container whose sandbox has been closed. */
  Verdict grade(MutableContainer container, OutputStream log) throws IOException {
    services.cores().acquireUninterruptibly();
    try (TempFolders.Folder tests = stage(content.hiddenTests())) {
      Optional<ContainerImage> files = container.files();
      // Retry once, so that one error of the engine is not blamed on the agent.
      for (int tries = 0; files.isPresent() && tries < 2; tries++) {
        try {
          Duration timeout = services.testTimeout(content.task());
          return PausedGradings.SYSTEM.settle(
              timeout, log, Verdict::passed, () -> test(files.get(), tests, log));
        } catch (EnvironmentException e) {
          // The untouched image shows whether the engine or the agent's changes are to blame.
          containers.checkImage(image, limits);
          if (files.get().equals(image) || e.kind() == FailureKind.MACHINE_PAUSED) {
            throw e;
          }
          log.write(("HARNESS: " + e.getMessage() + "\n" + e.log()).getBytes(UTF_8));
        }
      }
      return noReward(
          FailureKind.CONTAINER_BROKEN,
          "the agent left its container unfit to run the tests",
          new ExitStatus(ExitStatus.Reason.NOT_STARTED, 127, Duration.ZERO));
    } finally {
      services.cores().release();
    }
  }

  private Verdict test(ContainerImage files, TempFolders.Folder tests, OutputStream log)
      throws IOException {
    try (Sandbox sandbox =
        open(new MutableContainer(files, testConfig, false), tests, "/tests", REWARDS)) {
      Duration timeout = services.testTimeout(content.task());
      ExitStatus exit = sandbox.run(script("/tests", GradingSpec.Reward.TEST_SCRIPT, timeout), log);
      if (exit.reason() != ExitStatus.Reason.EXITED) {
        FailureKind kind = exit.exhausted().orElse(FailureKind.TEST_TIMEOUT);
        return noReward(kind, "the tests " + exit.describe(), exit);
      }
      String json = read(sandbox, "reward.json");
      String text = read(sandbox, "reward.txt");
      OptionalDouble reward = RewardFile.of(json, text);
      if (reward.isEmpty()) {
        String why = "the tests left no number in " + REWARDS + "/reward.json or reward.txt";
        return noReward(FailureKind.NO_REWARD, why, exit);
      }
      String number = Wording.number(reward.getAsDouble());
      boolean disagree = !text.isBlank() && !RewardFile.of("", text).equals(reward);
      String note = disagree ? ", by reward.json; reward.txt disagrees" : "";
      log.write(("HARNESS: reward=" + number + note + "\n").getBytes(UTF_8));
      boolean passed = reward.getAsDouble() >= 1;
      TestResult test =
          new TestResult("reward", true, passed ? TestStatus.PASSED : TestStatus.FAILED);
      double score = Math.clamp(reward.getAsDouble(), 0, 1);
      Verdict verdict = new Verdict(score, TrialResult.BY_REWARD, List.of(test), exit, null);
      return passed
          ? verdict
          : verdict.failedWith(FailureKind.TESTS_FAILED, "the reward is " + number);
    }
  }

  private static Verdict noReward(FailureKind kind, String message, ExitStatus exit) {
    return new Verdict(
        0, TrialResult.BY_REWARD, List.of(), exit, new Verdict.FailureReason(kind, message));
  }

  private static String read(Sandbox sandbox, String name) throws IOException {
    // A process that the tests left running must not print into the output.
    sandbox.endProcesses();
    String path = REWARDS + "/" + name;
    return output(sandbox, 64 << 10, "/bin/sh", "-c", "[ -f \"$0\" ] && cat \"$0\"", path);
  }

  private static String output(Sandbox sandbox, int maxBytes, String... command)
      throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    sandbox.run(Invocation.of(List.of(command), PROBE_TIMEOUT).withOutputLimit(maxBytes), printed);
    return printed.toString(UTF_8);
  }

  private TempFolders.Folder stage(FileTree files) throws IOException {
    TempFolders.Folder folder = services.host().scratch().folder("task");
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
        .withOutputLimit(GradingServices.MAX_OUTPUT_BYTES);
  }
}
