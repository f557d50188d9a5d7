package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The part of the host that every bubblewrap sandbox sees, and our own files for /etc. */
final class SystemMounts {
  static final String SHELL = "/run/sanity/sh";

  private static final List<String> PROGRAMS =
      List.of("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64");
  private static final List<String> SETTINGS =
      List.of(
          "/etc/alternatives",
          "/etc/ld.so.cache",
          "/etc/ssl/certs",
          "/etc/ssl/cert.pem",
          "/etc/ca-certificates",
          "/etc/pki/ca-trust",
          "/etc/pki/tls/certs");

  private final Path folder;
  private final Path emptyFile;
  private final Mount hosts;
  private final List<Mount> mounts = new ArrayList<>();
  private final List<Mount> network = new ArrayList<>();
  private final Map<String, String> links = new TreeMap<>();

  SystemMounts(Path folder) throws IOException {
    this.folder = Files.createDirectory(folder);
    Stream.of("/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf")
        .forEach(name -> network.addAll(bindIfPresent(name)));
    for (String name : PROGRAMS) {
      if (Files.isSymbolicLink(Path.of(name))) {
        links.put(name, Files.readSymbolicLink(Path.of(name)).toString());
      } else {
        mounts.addAll(bindIfPresent(name));
      }
    }
    SETTINGS.forEach(name -> mounts.addAll(bindIfPresent(name)));
    hosts = Mount.Bind.etcFile(folder, "hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n");
    emptyFile = Files.createFile(folder.resolve("empty"));
    // A program that its user cannot read runs undumpable: nothing inside can then trace the
    // supervisor or open its descriptors through /proc, although both have one uid.
    Path shell = Files.copy(Path.of("/bin/sh"), folder.resolve("sh"));
    Files.setPosixFilePermissions(shell, PosixFilePermissions.fromString("--x------"));
    mounts.add(new Mount.Bind(shell, SHELL, false));
    mounts.add(
        Mount.Bind.etcFile(
            folder, "passwd", "agent:x:1000:1000:agent:" + Sandbox.HOME + ":/bin/sh\n"));
    mounts.add(Mount.Bind.etcFile(folder, "group", "agent:x:1000:\n"));
  }

  List<Mount> mounts(boolean online) {
    List<Mount> all = new ArrayList<>(mounts);
    if (online) {
      all.addAll(network);
    } else {
      all.add(hosts);
    }
    return all;
  }

  /** Whether a mount is one of the host's system files, to which a sandbox has no special right. */
  boolean isOfHost(Mount mount) {
    return mount instanceof Mount.Bind bind
        && !bind.source().startsWith(folder)
        && (mounts.contains(bind) || network.contains(bind));
  }

  Map<String, String> links() {
    return links;
  }

  Path emptyFile() {
    return emptyFile;
  }

  private static List<Mount> bindIfPresent(String name) {
    Path path = Path.of(name);
    return Files.exists(path)
        ? List.of(new Mount.Bind(FileOps.real(path), name, false))
        : List.of();
  }
}
