package dev.sanityeval.environment.sandbox.bubblewrap;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.linux.ProcessFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * One back end's part of a cgroup (version 2) that was handed to this process alone, with the
 * memory and pids controllers. Being able to write a cgroup is not enough: one that systemd did not
 * delegate stays systemd's, though root can write all of them, and a user all those of their
 * session. One that holds another process was delegated to that, such as a terminal or a container.
 *
 * @param folder the parent of the back end's sandboxes, in the delegated cgroup
 */
record DelegatedCgroup(Path folder) implements Closeable {
  private static final String SELF = Long.toString(ProcessHandle.current().pid());

  /** The kernel allows no process in a cgroup whose children have limits, so ours move here. */
  private static final String OWN_PROCESSES = "sanity-" + SELF;

  private static final String SANDBOXES = "sandboxes-" + SELF + "-";
  private static final String CONTROL = "cgroup.subtree_control";
  private static final String MEMBERS = "cgroup.procs";

  /**
   * A new part of this process's cgroup, if that is delegated.
   *
   * @param root where /proc and /sys are
   */
  static synchronized Optional<DelegatedCgroup> take(Path root, HostServices host) {
    Path hierarchy = root.resolve("sys/fs/cgroup");
    Path own =
        ProcessFiles.read(root.resolve("proc/self"), "cgroup")
            .lines()
            .filter(line -> line.startsWith("0::/") && !line.contains("/.."))
            .map(line -> hierarchy.resolve(line.substring("0::/".length())))
            .findFirst()
            .orElse(hierarchy);
    boolean takenBefore = own.endsWith(OWN_PROCESSES);
    Path group = takenBefore ? requireNonNull(own.getParent()) : own;
    DelegatedCgroup part = new DelegatedCgroup(group.resolve(SANDBOXES + UUID.randomUUID()));
    try {
      if (group.equals(hierarchy)
          || !(takenBefore || (canManage(group) && isDelegated(group, host)))) {
        return Optional.empty();
      }
      part.create(group, !takenBefore);
      return Optional.of(part);
    } catch (IOException e) {
      host.notices().detail("The cgroup " + group + " cannot be used: " + e);
      return Optional.empty();
    }
  }

  private static boolean canManage(Path group) {
    return List.of(ProcessFiles.read(group, "cgroup.controllers").strip().split(" ", -1))
            .containsAll(List.of("memory", "pids"))
        && ProcessFiles.read(group, MEMBERS).strip().equals(SELF)
        && ProcessFiles.read(group, CONTROL).isBlank()
        && Stream.of("", MEMBERS, CONTROL).allMatch(name -> Files.isWritable(group.resolve(name)));
  }

  private static boolean isDelegated(Path group, HostServices host) throws IOException {
    String unit = FileOps.name(group);
    if (!unit.endsWith(".scope") && !unit.endsWith(".service")) {
      // The kernel's own way to delegate is to give the cgroup to a user.
      return !Files.getAttribute(group, "unix:uid").equals(0);
    }
    // Only the system's manager marks a delegated cgroup, so it takes a question to the manager.
    Optional<Path> systemctl = host.environment().findProgram("systemctl");
    if (systemctl.isEmpty()) {
      return false;
    }
    String manager = group.toString().contains("/user@") ? "--user" : "--system";
    Map<String, String> bus =
        host.environment()
            .matching(name -> name.matches("XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS"));
    List<String> answer = new ArrayList<>();
    List<String> command =
        List.of(systemctl.get().toString(), manager, "show", "--property=Delegate", "--", unit);
    return host.processes().run(command, bus, answer::add) == 0 && answer.contains("Delegate=yes");
  }

  private void create(Path group, boolean first) throws IOException {
    try {
      if (first) {
        Path leaf = Files.createDirectories(group.resolve(OWN_PROCESSES));
        Files.writeString(leaf.resolve(MEMBERS), SELF);
        Files.writeString(group.resolve(CONTROL), "+memory +pids");
      }
      Files.writeString(Files.createDirectory(folder).resolve(CONTROL), "+memory +pids");
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** A new cgroup with these limits, for the sandbox whose process 1 this is. */
  SandboxCgroup enter(long pid, ResourceLimits limits) throws IOException {
    return SandboxCgroup.create(folder.resolve("sandbox-" + pid), limits, pid);
  }

  /** The last part to close leaves the delegated cgroup as it was, so that it can be used again. */
  @Override
  public void close() {
    try {
      release(folder);
    } catch (IOException _) {
      // What is left is empty once this process ends, and goes with the delegated cgroup.
    }
  }

  private static synchronized void release(Path part) throws IOException {
    Path group = requireNonNull(part.getParent());
    for (Path sandbox : children(part)) {
      new SandboxCgroup(sandbox).remove();
    }
    Files.deleteIfExists(part);
    if (children(group).stream().noneMatch(child -> FileOps.name(child).startsWith(SANDBOXES))) {
      Path leaf = group.resolve(OWN_PROCESSES);
      Files.writeString(group.resolve(CONTROL), "-memory -pids");
      for (String pid : ProcessFiles.read(leaf, MEMBERS).lines().toList()) {
        Files.writeString(group.resolve(MEMBERS), pid);
      }
      Files.deleteIfExists(leaf);
    }
  }

  private static List<Path> children(Path group) throws IOException {
    return FileOps.children(group).stream().filter(Files::isDirectory).toList();
  }
}
