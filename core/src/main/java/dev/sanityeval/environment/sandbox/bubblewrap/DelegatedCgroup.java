package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.linux.ProcessFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A cgroup (version 2) that was handed to this process to manage, with the memory and pids
 * controllers. Being able to write a cgroup is not enough: one that systemd did not delegate stays
 * systemd's, though root can write all of them, and a user all those of their session.
 */
record DelegatedCgroup(Path folder) {
  /** The kernel allows no process in a cgroup whose children have limits, so ours move here. */
  private static final String OWN_PROCESSES = "sanity";

  /**
   * The cgroup of this process, made ready for children, if it is delegated.
   *
   * @param root where /proc and /sys are
   */
  static Optional<DelegatedCgroup> below(Path root, HostServices host) {
    Path hierarchy = root.resolve("sys/fs/cgroup");
    Optional<Path> own =
        ProcessFiles.read(root.resolve("proc/self"), "cgroup")
            .lines()
            .filter(line -> line.startsWith("0::/") && !line.contains("/.."))
            .map(line -> hierarchy.resolve(line.substring("0::/".length())))
            .map(group -> group.endsWith(OWN_PROCESSES) ? group.resolve("..").normalize() : group)
            .filter(group -> !group.equals(hierarchy))
            .findFirst();
    try {
      if (own.isEmpty() || !canManage(own.get()) || !isDelegated(own.get(), host)) {
        return Optional.empty();
      }
      prepare(own.get());
      return Optional.of(new DelegatedCgroup(own.get()));
    } catch (IOException e) {
      host.notices().detail("The cgroup " + own.orElseThrow() + " cannot be used: " + e);
      return Optional.empty();
    }
  }

  private static boolean canManage(Path group) {
    return List.of(ProcessFiles.read(group, "cgroup.controllers").strip().split(" ", -1))
            .containsAll(List.of("memory", "pids"))
        && Stream.of("", "cgroup.procs", "cgroup.subtree_control")
            .allMatch(name -> Files.isWritable(group.resolve(name)));
  }

  private static boolean isDelegated(Path group, HostServices host) throws IOException {
    String unit = FileOps.name(group);
    if (!unit.endsWith(".scope") && !unit.endsWith(".service")) {
      // The kernel's own way to delegate is to give the cgroup to a user.
      String self = Long.toString(ProcessHandle.current().pid());
      return !Files.getAttribute(group, "unix:uid").equals(0)
          && members(group).stream().allMatch(self::equals);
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

  private static void prepare(Path group) throws IOException {
    Path leaf = Files.createDirectories(group.resolve(OWN_PROCESSES));
    for (String pid : members(group)) {
      Files.writeString(leaf.resolve("cgroup.procs"), pid);
    }
    Files.writeString(group.resolve("cgroup.subtree_control"), "+memory +pids");
  }

  private static List<String> members(Path group) throws IOException {
    return Files.readAllLines(group.resolve("cgroup.procs"));
  }

  /** A new cgroup with these limits, for the sandbox whose process 1 this is. */
  SandboxCgroup enter(long pid, ResourceLimits limits) throws IOException {
    String name = "sandbox-" + ProcessHandle.current().pid() + "-" + pid;
    return SandboxCgroup.create(folder.resolve(name), limits, pid);
  }
}
