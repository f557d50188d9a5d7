package dev.sanityeval.grade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.config.Consent;
import dev.sanityeval.engine.Image;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.sandbox.Containers;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.sandbox.Host;
import dev.sanityeval.sandbox.Invocation;
import dev.sanityeval.sandbox.Limits;
import dev.sanityeval.sandbox.Machine;
import dev.sanityeval.sandbox.Mount;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.sandbox.SandboxSpec;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.storage.Trees;
import dev.sanityeval.task.RewardTerms;
import dev.sanityeval.trace.CappedLog;
import dev.sanityeval.trace.Redactor;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/**
 * Grades a task by the reward that its tests leave, in the files of the agent's container.
 *
 * <p>The tests run in a new container, made from those files once the agent's has been removed. So
 * no process of the agent is left, and the tests and the reward's folder are nothing it has seen.
 */
public final class RewardGrader {
  public static final String TEST_NAME = "reward";

  private static final String SOURCE = "/run/sanity/task";
  private static final String REWARDS = "/logs/verifier";
  private static final long MOST_OUTPUT_BYTES = 64L << 20;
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

  private final Containers containers;
  private final Host host;
  private final Limits limits;
  private final Map<String, String> solutionVariables;
  private final Semaphore cores;
  private final Exam exam;
  private final RewardTerms task;
  private final Image image;
  private final Set<String> secrets = ConcurrentHashMap.newKeySet();
  private final Machine.Terms agentTerms;
  private final Machine.Terms testTerms;

  /**
   * @param usersLimits which the task's own can only lower
   * @throws EnvironmentException if the task asks for what the user has not granted
   */
  RewardGrader(
      Exam exam,
      Containers containers,
      Host host,
      Limits usersLimits,
      Consent consent,
      Semaphore cores)
      throws IOException {
    this.exam = exam;
    this.containers = containers;
    this.host = host;

    this.cores = cores;
    task = requireNonNull(exam.content().task().reward());
    image = requireNonNull(exam.kit().image());
    if (!image.volumes().isEmpty() && !containers.engine().facts().podman()) {
      throw new EnvironmentException(
          "unsound_task",
          "The image of %s declares the volume %s, whose files Docker would not keep for the tests. Take the VOLUME out, or use --sandbox podman."
              .formatted(exam.content().task().id(), image.volumes().getFirst()));
    }
    limits =
        new Limits(
            Math.min(
                usersLimits.memoryBytes(),
                (long) requireNonNullElse(task.memoryMebibytes(), Integer.MAX_VALUE) << 20),
            usersLimits.pids(),
            Stream.of(usersLimits.cpus(), task.cpus())
                .filter(Objects::nonNull)
                .min(Comparator.comparingDouble(cpus -> requireNonNull(cpus)))
                .orElse(null));
    solutionVariables = consent.fill(task.solutionVariables(), host.environment(), secrets::add);
    agentTerms = terms(task.agent(), consent);
    testTerms = terms(task.tests(), consent);
  }

  private Machine.Terms terms(RewardTerms.Phase phase, Consent consent) throws IOException {
    String user = requireNonNullElse(phase.user(), image.user().isEmpty() ? "0" : image.user());
    String workdir =
        requireNonNullElse(task.workdir(), image.workdir().isEmpty() ? "/" : image.workdir());
    Map<String, String> variables =
        consent.fill(phase.variables(), host.environment(), secrets::add);
    ByteArrayOutputStream home = new ByteArrayOutputStream();
    // Only the engine knows the user's home, and this shows too that the user exists.
    Machine.Terms guess = new Machine.Terms(user, "/", Sandbox.HOME, Map.of(), limits, false);
    try (Scratch.Folder unused = host.scratch().folder("probe");
        Sandbox sandbox =
            containers.open(
                SandboxSpec.sealed(
                    unused.path(),
                    List.of(new Machine(containers, image, guess, false).mount()),
                    limits))) {
      sandbox.run(
          Invocation.of(List.of("/bin/sh", "-c", "printf %s \"$HOME\""), MOMENT)
              .withOutputLimit(1000),
          home);
    }
    String found = home.toString(UTF_8);
    return new Machine.Terms(
        user,
        workdir,
        found.matches("(/[\\w.-]+)+") ? found : Sandbox.HOME,
        variables,
        limits,
        task.network() && consent.network());
  }

  /** The values of the user's that the task is given. */
  public Set<String> secrets() {
    return secrets;
  }

  /** A machine for one agent to work on. */
  public Machine machine() {
    return new Machine(containers, image, agentTerms, true);
  }

  /** Runs a folder's solve.sh on a machine that nothing has used. */
  public Exit solve(Machine machine, FileTree solution, Duration timeout, OutputStream log)
      throws IOException {

    try (Scratch.Folder files = stage(solution);
        Sandbox sandbox = open(machine, files, "/solution")) {
      return sandbox.run(
          script("/solution", RewardTerms.SOLVE_SCRIPT, timeout).withVariables(solutionVariables),
          log);
    }
  }

  /** Grades what a solution leaves; an empty one does nothing. */
  public Verdict tryOut(FileTree solution, OutputStream log) throws IOException {
    try (Machine machine = machine()) {
      if (!solution.paths().isEmpty()) {
        solve(
            machine,
            solution,
            Duration.ofSeconds(requireNonNullElse(exam.content().task().agentSeconds(), 600)),
            log);
      }
      return grade(machine, log);
    }
  }

  /**
   * Shows that the reference earns the full reward here, and that doing nothing earns none.
   *
   * @throws EnvironmentException if not
   */
  void prove() throws IOException {
    String id = exam.content().task().id();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Verdict verdict;
    boolean hasReference = exam.content().hasReference();
    try (OutputStream excerpt = CappedLog.excerpt(printed)) {
      verdict = tryOut(exam.content().reference(), excerpt);
    }
    Verdict.Shortfall shortfall = verdict.shortfall();
    // With no reference, the tests must at least get as far as a reward.
    if (shortfall != null && (hasReference || verdict.tests().isEmpty())) {
      throw new EnvironmentException(
          hasReference ? "reference_failed" : "runner_missing",
          "%s of %s does not pass on this machine: %s. %s"
              .formatted(
                  hasReference ? "The reference" : "The test script",
                  id,
                  shortfall.message(),
                  task.network() && !agentTerms.online()
                      ? "It ran with no network. " + Consent.NETWORK_FIX
                      : "")
              .strip(),
          new Redactor(secrets).redact(printed.toString(UTF_8)));
    }
    if ((hasReference ? tryOut(FileTree.EMPTY, OutputStream.nullOutputStream()) : verdict).score()
        > 0) {
      throw new EnvironmentException(
          "unsound_task",
          "Doing nothing earns a reward in "
              + id
              + ". Mend "
              + RewardTerms.TESTS
              + RewardTerms.TEST_SCRIPT
              + ".");
    }
  }

  /** What a proof depends on, beside the task. */
  String conditions() {
    return image.id()
        + agentTerms.online()
        + limits
        + Blake3.of(agentTerms.variables() + " " + testTerms.variables());
  }

  /** Grades a machine whose sandbox has been closed. */
  public Verdict grade(Machine worked, OutputStream log) throws IOException {
    cores.acquireUninterruptibly();
    try (Scratch.Folder tests = stage(exam.content().hiddenTests())) {
      Optional<Image> files = worked.files();
      // Twice, so that one mishap of the engine is not laid to the agent.
      for (int tries = 0; files.isPresent() && tries < 2; tries++) {
        try {
          return test(files.get(), tests, log);
        } catch (EnvironmentException e) {
          // The untouched image shows whether the engine or the agent's changes are to blame.
          containers.prove(image, limits);
          if (files.get().equals(image)) {
            throw e;
          }
          log.write(("HARNESS: " + e.getMessage() + "\n" + e.log()).getBytes(UTF_8));
        }
      }
      return without(
          "container_broken",
          "the agent left its container unfit to run the tests",
          new Exit(Exit.Ending.NOT_STARTED, 127, Duration.ZERO));
    } finally {
      cores.release();
    }
  }

  private Verdict test(Image files, Scratch.Folder tests, OutputStream log) throws IOException {
    try (Sandbox sandbox =
        open(new Machine(containers, files, testTerms, false), tests, "/tests", REWARDS)) {
      Exit exit = sandbox.run(script("/tests", RewardTerms.TEST_SCRIPT, exam.timeout()), log);
      if (exit.ending() != Exit.Ending.EXITED) {
        return without(
            exit.exhausted().orElse("test_timeout"), "the tests " + exit.describe(), exit);
      }
      String json = read(sandbox, "reward.json");
      String text = read(sandbox, "reward.txt");
      OptionalDouble reward = Reward.of(json, text);
      if (reward.isEmpty()) {
        return without(
            "no_reward",
            "the tests left no number in " + REWARDS + "/reward.json or reward.txt",
            exit);
      }
      String number = Wording.number(reward.getAsDouble());
      boolean disagree = !text.isBlank() && !Reward.of("", text).equals(reward);
      log.write(
          "HARNESS: reward=%s%s\n"
              .formatted(number, disagree ? ", by reward.json; reward.txt disagrees" : "")
              .getBytes(UTF_8));
      boolean passed = reward.getAsDouble() >= 1;
      return new Verdict(
          Math.clamp(reward.getAsDouble(), 0, 1),
          false,
          List.of(
              new Verdict.TestResult(
                  TEST_NAME, true, passed ? TestStatus.PASSED : TestStatus.FAILED)),
          exit,
          passed ? null : new Verdict.Shortfall("tests_failed", "the reward is " + number));
    }
  }

  private static Verdict without(String kind, String message, Exit exit) {
    return new Verdict(0, false, List.of(), exit, new Verdict.Shortfall(kind, message));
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

  private Scratch.Folder stage(FileTree files) throws IOException {
    Scratch.Folder folder = host.scratch().folder("task");
    files.writeTo(folder.path());
    Trees.openToAll(folder.path());
    return folder;
  }

  /**
   * @param fresh folders that start empty, whatever the image has there
   */
  private Sandbox open(Machine machine, Scratch.Folder files, String... fresh) throws IOException {
    List<Mount> mounts =
        new ArrayList<>(List.of(machine.mount(), new Mount.Bind(files.path(), SOURCE, false)));
    Stream.of(fresh).forEach(folder -> mounts.add(new Mount.Empty(folder)));
    return containers.open(SandboxSpec.sealed(files.path(), mounts, limits));
  }

  private static Invocation script(String folder, String name, Duration timeout) {
    return Invocation.of(List.of("/bin/sh", "-c", RUN, "sh", folder, name), timeout)
        .withOutputLimit(MOST_OUTPUT_BYTES);
  }
}
