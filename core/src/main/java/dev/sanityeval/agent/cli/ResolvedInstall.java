package dev.sanityeval.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a program is started in one kind of sandbox, and what it calls itself there. */
record ResolvedInstall(CliInstall install, Optional<String> version) {

  /** Where a container has what the host keeps in /usr, which in the container is the image's. */
  private static final String HOST = "/opt/host";

  /**
   * Tries the program out. In a container, one that the image has wins over the host's.
   *
   * @param image null outside containers
   * @param shares what the agent's sandboxes hold beside the program
   * @throws EnvironmentException if it does not run there
   */
  static ResolvedInstall find(
      LaunchSpec launch,
      @Nullable ContainerImage image,
      List<Mount> shares,
      ResolvedAgent.AgentRuntime runtime)
      throws IOException {
    List<Mount> mounts = new ArrayList<>(shares);
    CliInstall install = launch.install();
    String advice = "Reinstall it, or share what it needs by sandbox.shared_readonly_dirs.";
    if (image == null && install.isAbsent()) {
      install = CliInstall.find(launch.settings(), runtime.host().environment());
    }
    if (image != null) {
      advice =
          "Put it into image %s: for a preset and an image of ours, with `sanity toolchain image --agent %s`."
              .formatted(image.name(), launch.settings().name());
      install = inImage(launch, image, runtime, advice);
      mounts.add(new Mount.Root(image));
    }
    mounts.addAll(install.mounts());
    List<String> args = launch.settings().versionArgs();
    return new ResolvedInstall(
        install,
        args.isEmpty() ? Optional.empty() : askVersion(install, args, mounts, runtime, advice));
  }

  private static CliInstall inImage(
      LaunchSpec launch, ContainerImage image, ResolvedAgent.AgentRuntime runtime, String advice)
      throws IOException {
    String command = launch.settings().command();
    CliInstall hosts = launch.install();
    String first = hosts.isAbsent() ? command : FileOps.name(Path.of(hosts.command().getFirst()));
    // A relative path is the user's own file, whatever the image has there.
    String sought = command.contains("/") && !command.startsWith("/") ? "" : command;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    run(
        Invocation.of(
            List.of(
                "/bin/sh",
                "-c",
                "for name; do echo \"$(command -v -- \"$name\")\"; done",
                "sh",
                sought,
                first),
            Duration.ofMinutes(1)),
        List.of(new Mount.Root(image)),
        runtime,
        printed);
    List<String> found = List.of(printed.toString(UTF_8).split("\n", -1));
    if (found.getFirst().startsWith("/")) {
      runtime.host().notices().detail("image " + image.name() + " has " + found.getFirst());
      return new CliInstall(List.of(found.getFirst()), List.of(), List.of());
    }
    if (hosts.isAbsent()) {
      throw new EnvironmentException(
          FailureKind.AGENT_NOT_STARTED,
          "Neither this machine nor the image has the program \"%s\". %s"
              .formatted(command, advice));
    }
    return fromHost(hosts, found.size() > 1 ? found.get(1) : "");
  }

  /**
   * @param interpreter the image's program of the name of the first word, or empty; busybox gives
   *     no path
   */
  private static CliInstall fromHost(CliInstall hosts, String interpreter) {
    List<Mount> mounts = new ArrayList<>();
    for (Mount mount : hosts.mounts()) {
      mounts.add(
          mount instanceof Mount.Bind bind
              ? new Mount.Bind(bind.source(), moved(bind.target()), false)
              : mount);
    }
    List<String> words = new ArrayList<>();
    List<String> path = new ArrayList<>(hosts.path().stream().map(ResolvedInstall::moved).toList());
    for (String word : hosts.command()) {
      boolean system = CliInstall.isSystem(Path.of(word));
      if (system && words.isEmpty() && hosts.command().size() > 1 && !interpreter.isEmpty()) {
        words.add(interpreter);
        continue;
      }
      if (system) {
        mounts.add(new Mount.Bind(FileOps.real(Path.of(word)), moved(word), false));
        path.add(String.valueOf(Path.of(moved(word)).getParent()));
      }
      words.add(moved(word));
    }
    return new CliInstall(words, mounts, path);
  }

  private static String moved(String path) {
    return path.startsWith("/usr/") || path.startsWith("/bin/") ? HOST + path : path;
  }

  /** A program that has no answer may still work, so only one that cannot start is a fault. */
  private static Optional<String> askVersion(
      CliInstall install,
      List<String> args,
      List<Mount> mounts,
      ResolvedAgent.AgentRuntime runtime,
      String advice)
      throws IOException {
    List<String> command = Stream.concat(install.command().stream(), args.stream()).toList();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    ExitStatus exit =
        run(
            Invocation.of(command, Duration.ofMinutes(1)).withPath(install.path()),
            mounts,
            runtime,
            printed);
    String what = "`%s` %s in the sandbox".formatted(ShellQuoting.join(command), exit.describe());
    if (exit.suggestsMissingProgram()) {
      throw new EnvironmentException(
          FailureKind.AGENT_NOT_STARTED, what + ". " + advice, printed.toString(UTF_8));
    }
    if (!exit.succeeded()) {
      runtime.host().notices().warn(what + ", so its version is not recorded");
      return Optional.empty();
    }
    // Some print warnings first.
    List<String> lines =
        printed
            .toString(UTF_8)
            .lines()
            .map(line -> Wording.oneLine(Wording.shorten(line, 100)))
            .toList();
    return Stream.concat(
            lines.stream().filter(line -> line.matches("(?i)(?!.*warn).*\\d\\.\\d.*")),
            lines.stream())
        .findFirst();
  }

  private static ExitStatus run(
      Invocation invocation,
      List<Mount> mounts,
      ResolvedAgent.AgentRuntime runtime,
      OutputStream printed)
      throws IOException {
    try (TempFolders.Folder workspace = runtime.host().scratch().folder("version");
        Sandbox sandbox =
            runtime
                .backend()
                .open(SandboxSpec.sealed(workspace.path(), mounts, runtime.limits()))) {
      return sandbox.run(invocation.withOutputLimit(16 << 10), printed);
    }
  }
}
