package dev.sanityeval.gateway.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.support.shell.WorkingDirectories;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * What is needed to resolve the paths in a tool call.
 *
 * @param workspace the path by which commands reach it
 * @param folders the working directories that a shell may have when a command starts
 */
public record PathContext(String workspace, String home, Links links, WorkingDirectories folders) {
  private static final int MAX_LINKS = 40;
  private static final int MAX_NAMES = 256;

  /** The target of these paths depends on the process that opens them. */
  private static final Pattern PER_PROCESS =
      Pattern.compile("/dev/(fd|std\\w+|tcp|udp)|/proc/[^/]+/(root|cwd|fd|task|map_files|exe)");

  /** Reads symbolic links as a command in the sandbox would see them. */
  public interface Links {
    Links NONE = _ -> Optional.empty();

    /**
     * @param path absolute, with no link in any name but perhaps the last
     * @return the link's target; empty if the path is not a link
     */
    Optional<String> target(String path) throws IOException;
  }

  public PathContext(String workspace, String home, Links links) {
    this(workspace, home, links, WorkingDirectories.of(workspace));
  }

  /** Reads links inside a sandbox, which must not be running another command. */
  public static PathContext inside(Sandbox sandbox) {
    Links links = path -> readLink(sandbox, path);
    return new PathContext(sandbox.locate(Sandbox.WORKSPACE), sandbox.locate(Sandbox.HOME), links);
  }

  private static Optional<String> readLink(Sandbox sandbox, String path) throws IOException {
    // A background process may print meanwhile.
    String mark = UUID.randomUUID().toString();
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    String script =
        "[ -L %1$s ] || exit 3; t=$(readlink -n %1$s && echo %2$s) && printf %%s %2$s\"$t\""
            .formatted(ShellQuoting.quote(path), mark);
    Invocation shell = Invocation.of(List.of("/bin/sh"), Duration.ofMinutes(1));
    ExitStatus exit = sandbox.run(shell.withOutputLimit(16 << 20).withInput(script), output);
    String[] parts = output.toString(UTF_8).split(mark, -1);
    if (exit.succeeded() && parts.length == 3) {
      return Optional.of(parts[1]);
    } else if (exit.reason() == ExitStatus.Reason.EXITED && exit.code() == 3) {
      return Optional.empty();
    }
    throw new IOException("readlink " + exit.describe());
  }

  /**
   * Reads links from the host, and so sees only those in the workspace.
   *
   * @param folder the workspace on this machine
   */
  public static PathContext outside(Path folder, String workspace, String home) {
    return new PathContext(
        workspace,
        home,
        path -> {
          if (!path.startsWith(workspace + "/")) {
            return Optional.empty();
          }
          Path file = folder.resolve(path.substring(workspace.length() + 1));
          return Files.isSymbolicLink(file)
              ? Optional.of(Files.readSymbolicLink(file).toString())
              : Optional.empty();
        });
  }

  public PathContext in(WorkingDirectories others) {
    return new PathContext(workspace, home, links, others);
  }

  /** The effects of using a path. Rules match it both as written and with links resolved. */
  List<ToolEffect> toolEffects(ToolKind tool, String typed, boolean needsAllow) {
    String path =
        typed.startsWith("/")
            ? typed
            : typed.equals("~") || typed.startsWith("~/")
                ? home + typed.substring(1)
                : workspace + "/" + typed;
    String named = WorkingDirectories.normal(path);
    List<ToolEffect> effects = new ArrayList<>();
    // A shell follows a link before it applies .., and many tools do the reverse.
    for (String candidate :
        new LinkedHashSet<>(List.of(path, path.contains("..") ? named : path))) {
      Optional<String> real = follow(candidate).map(this::toSandboxPath);
      if (real.isPresent()) {
        String shown = real.get().replaceFirst("^" + Sandbox.WORKSPACE + "/", "");
        List<String> subjects = List.of(real.get(), toSandboxPath(named));
        effects.add(new ToolEffect(tool, shown, real.get(), subjects, needsAllow));
      } else if (needsAllow) {
        effects.add(ToolEffect.unknown(tool, typed));
      }
    }
    return effects;
  }

  /**
   * Maps the workspace and home to their sandbox paths, so that rules also work with no sandbox.
   */
  private String toSandboxPath(String path) {
    if ((path + "/").startsWith(workspace + "/")) {
      return Sandbox.WORKSPACE + path.substring(workspace.length());
    }
    return (path + "/").startsWith(home + "/")
        ? Sandbox.HOME + path.substring(home.length())
        : path;
  }

  /** Resolves symbolic links. Returns empty if the target cannot be determined. */
  private Optional<String> follow(String path) {
    Deque<String> ahead = new ArrayDeque<>(List.of(path.split("/")));
    String here = "";
    for (int followed = 0, names = 0; !ahead.isEmpty(); names++) {
      String name = ahead.removeFirst();
      String next = here + "/" + name;
      if (followed > MAX_LINKS || names > MAX_NAMES || PER_PROCESS.matcher(next).matches()) {
        return Optional.empty();
      } else if (name.equals("..")) {
        here = here.substring(0, Math.max(0, here.lastIndexOf('/')));
      } else if (!name.isEmpty() && !name.equals(".")) {
        Optional<String> target;
        try {
          target = next.equals(workspace) ? Optional.empty() : links.target(next);
        } catch (IOException | InvalidPathException _) {
          return Optional.empty();
        }
        if (target.isEmpty()) {
          here = next;
        } else {
          followed++;
          here = target.get().startsWith("/") ? "" : here;
          List.of(target.get().split("/")).reversed().forEach(ahead::addFirst);
        }
      }
    }
    return Optional.of(here.isEmpty() ? "/" : here);
  }
}
