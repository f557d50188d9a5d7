package dev.sanityeval.environment.sandbox.bubblewrap;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.linux.FileStatus;
import dev.sanityeval.support.linux.IdMapping;
import dev.sanityeval.support.linux.ProcessFiles;
import dev.sanityeval.support.process.Pipes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets root start bubblewrap as an unprivileged user. bubblewrap maps the sandbox's user to whoever
 * started it, and root without capabilities still owns the system's files and devices.
 *
 * <p>That user gets each mount idmapped, so it can do there what root could. The system's own
 * folders are not mapped, and it has no more rights to them than anyone.
 */
final class UnprivilegedLauncher implements Closeable {
  private static final Pattern CAPABILITIES = Pattern.compile("\nCapEff:\\s+(\\p{XDigit}+)");

  /** CHOWN, DAC_OVERRIDE, KILL, SETGID, SETUID, SYS_CHROOT, SYS_PTRACE and SYS_ADMIN. */
  private static final long NEEDED_CAPABILITIES = 0x2c_00e3;

  private static final int MAX_KEPT_NAMESPACES = 64;

  /** A file that was replaced has another id, and needs a new mount. */
  private record Source(Path path, FileStatus.Id id) {}

  private final HostServices host;
  private final Path nsenter;
  private final IdMapping mapping;
  private final Set<Path> warnedOf = ConcurrentHashMap.newKeySet();

  /** Most sandboxes of a run mount the same folders, and a namespace takes milliseconds to make. */
  private final Map<List<Source>, IdMapping.Namespace> kept = new HashMap<>();

  private UnprivilegedLauncher(HostServices host, Path nsenter, IdMapping mapping) {
    this.host = host;
    this.nsenter = nsenter;
    this.mapping = mapping;
  }

  /** Whether this process is root, if only inside a user namespace. */
  static boolean isNeeded(HostServices host) throws IOException {
    return Files.getAttribute(host.scratch().root(), "unix:uid").equals(0);
  }

  /**
   * @throws EnvironmentException with the reason why root has no other user to use here
   */
  static UnprivilegedLauncher create(HostServices host) throws IOException {
    Path self = Path.of("/proc/self");
    if (!ProcessFiles.read(self, "uid_map").matches("\\s*0\\s+0\\s+4294967295\\s*")) {
      throw unavailable("sanity runs in a user namespace, where it has no other user to use");
    }
    Matcher held = CAPABILITIES.matcher(ProcessFiles.read(self, "status"));
    if (!held.find() || (~Long.parseUnsignedLong(held.group(1), 16) & NEEDED_CAPABILITIES) != 0) {
      throw unavailable("root lacks CAP_SYS_ADMIN or another capability that this needs");
    }
    Path nsenter = utility("nsenter", host);
    List<String> command =
        List.of(utility("unshare", host).toString(), "--user", "/bin/sh", "-c", "echo; read -r _");
    Process holder = host.processes().start(command, Map.of());
    try {
      if (holder.getInputStream().read() < 0) {
        throw unavailable("no user namespace can be made");
      }
      IdMapping mapping = new IdMapping(holder.pid(), Sandbox.SUBSTITUTE_FOR_ROOT);
      Path scratch = host.scratch().root();
      try (IdMapping.Namespace test = mapping.mount(List.of(scratch), scratch)) {
        if (!test.unmapped().isEmpty()) {
          throw unavailable(
              "the temporary folder cannot have idmapped mounts, which need Linux 5.12 and a file system such as ext4, XFS or Btrfs");
        }
      } catch (IOException | EnvironmentException e) {
        mapping.close();
        throw e;
      }
      return new UnprivilegedLauncher(host, nsenter, mapping);
    } finally {
      holder.getOutputStream().close();
    }
  }

  private static Path utility(String name, HostServices host) {
    return Stream.concat(
            Stream.of("/usr/bin", "/bin").map(folder -> Path.of(folder, name)),
            host.environment().findPrograms(name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> unavailable(name + ", of util-linux, is not installed"));
  }

  private static EnvironmentException unavailable(String why) {
    return new EnvironmentException(FailureKind.SANDBOX_FAILED, why);
  }

  /**
   * Mounts what one sandbox needs. Empty, after a warning, if only root could use a part of it.
   *
   * @param socket the gateway's. Its folder is mounted, since that is the same for every trial
   */
  Optional<Launch> prepare(
      Path program, List<Mount> mounts, SystemMounts system, @Nullable Path socket)
      throws IOException {
    Path scratch = host.scratch().root();
    Path real = FileOps.real(program);
    Set<Path> sources = new LinkedHashSet<>(List.of(scratch));
    if (!real.startsWith("/usr") && real.getNameCount() > 2) {
      // With the libraries of its prefix.
      sources.add(real.resolve("../..").normalize());
    }
    mounts.stream()
        .filter(mount -> !system.isOfHost(mount))
        .flatMap(mount -> sourceOf(mount).stream())
        .map(source -> source.equals(socket) ? requireNonNull(source.getParent()) : source)
        .filter(source -> !source.startsWith(scratch) && Files.exists(source))
        .forEach(sources::add);
    IdMapping.Namespace namespace = namespaceOf(List.copyOf(sources));
    for (Path source : namespace.unmapped()) {
      if (needsItsOwner(source, mounts)) {
        release(namespace);
        if (warnedOf.add(source)) {
          host.notices()
              .warn(
                  "%s is on a file system with no idmapped mounts, so a sandbox that has it runs as root without capabilities. Move it, or run sanity as an ordinary user"
                      .formatted(source));
        }
        return Optional.empty();
      }
    }
    return Optional.of(new Launch(namespace, real, system));
  }

  private synchronized IdMapping.Namespace namespaceOf(List<Path> paths) throws IOException {
    List<Source> sources = new ArrayList<>();
    for (Path path : paths) {
      sources.add(new Source(path, FileStatus.of(path).id()));
    }
    IdMapping.Namespace namespace = kept.get(sources);
    if (namespace == null) {
      namespace = mapping.mount(paths, host.scratch().root());
      if (kept.size() < MAX_KEPT_NAMESPACES) {
        kept.put(sources, namespace);
      }
    }
    return namespace;
  }

  /** The kernel takes milliseconds to tear a namespace down, and no trial needs to wait. */
  private synchronized void release(IdMapping.Namespace namespace) {
    if (!kept.containsValue(namespace)) {
      var _ =
          Pipes.inBackground(
              "idmapped-mounts",
              () -> {
                namespace.close();
                return true;
              });
    }
  }

  private static Optional<Path> sourceOf(Mount mount) {
    return switch (mount) {
      case Mount.Bind bind -> Optional.of(bind.source());
      case Mount.Throwaway view -> Optional.of(view.source());
      case Mount.Empty _, Mount.Mask _, Mount.Root _ -> Optional.empty();
    };
  }

  private static boolean needsItsOwner(Path source, List<Mount> mounts) throws IOException {
    return !Files.getPosixFilePermissions(source).contains(PosixFilePermission.OTHERS_READ)
        || mounts.stream()
            .filter(mount -> !(mount instanceof Mount.Bind bind) || bind.writable())
            .anyMatch(mount -> sourceOf(mount).equals(Optional.of(source)));
  }

  /** The mounts of one sandbox. Keep it open until bubblewrap has started. */
  final class Launch implements Closeable {
    private final IdMapping.Namespace namespace;
    private final Path program;
    private final SystemMounts system;
    private boolean closed;

    private Launch(IdMapping.Namespace namespace, Path program, SystemMounts system) {
      this.namespace = namespace;
      this.program = program;
      this.system = system;
    }

    /** The words that start bubblewrap, with no supplementary group. */
    List<String> command() {
      String id = Integer.toString(Sandbox.SUBSTITUTE_FOR_ROOT);
      List<String> words = new ArrayList<>(List.of(nsenter.toString()));
      words.addAll(List.of("--mount=" + namespace.file(), "--setuid=" + id, "--setgid=" + id));
      words.add(namespace.locate(program).toString());
      return words;
    }

    Path locate(Path path) {
      return namespace.locate(path);
    }

    Mount relocate(Mount mount) {
      return switch (mount) {
        case Mount.Bind bind when !system.isOfHost(bind) ->
            new Mount.Bind(locate(bind.source()), bind.target(), bind.writable());
        case Mount.Throwaway view -> new Mount.Throwaway(locate(view.source()), view.target());
        default -> mount;
      };
    }

    /** Commands open their output anew as /dev/stdout, which only the pipe's owner may. */
    void shareOutputOf(Process bubblewrap) {
      try {
        Path pipe = Path.of("/proc/" + bubblewrap.pid() + "/fd/2");
        Files.setAttribute(pipe, "unix:uid", Sandbox.SUBSTITUTE_FOR_ROOT);
      } catch (IOException _) {
        // It has ended already, and its output says why.
      }
    }

    @Override
    public void close() {
      if (!closed) {
        closed = true;
        release(namespace);
      }
    }
  }

  /** Call it once every launch is closed. */
  @Override
  public synchronized void close() throws IOException {
    try (mapping) {
      for (IdMapping.Namespace namespace : kept.values()) {
        namespace.close();
      }
    }
  }
}
