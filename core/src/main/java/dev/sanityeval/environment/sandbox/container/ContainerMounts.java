package dev.sanityeval.environment.sandbox.container;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.environment.sandbox.HiddenPaths;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.MutableContainer;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.support.io.FileOps;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The host files that one container has, and the copies that stand in for throw-away views. */
final class ContainerMounts implements Closeable {
  private final SandboxSpec spec;
  private final List<Mount> wanted;
  private final HiddenPaths hiddenPaths;
  private final ContainerUser containerUser;
  private final Path copies;
  private final Set<Path> writable = new LinkedHashSet<>();
  private final Set<Path> lent = new LinkedHashSet<>();

  /**
   * @param own the back end's mounts, beside the spec's
   * @param copies a path that nothing has used
   */
  ContainerMounts(
      SandboxSpec spec,
      List<Mount> own,
      HiddenPaths hiddenPaths,
      ContainerUser containerUser,
      Path copies) {
    this.spec = spec;
    this.hiddenPaths = hiddenPaths;
    this.containerUser = containerUser;
    this.copies = copies;
    wanted = new ArrayList<>(own);
    MutableContainer mutable = spec.mutableContainer().orElse(null);
    if (mutable != null) {
      spec.mounts().forEach(m -> wanted.add(forMutableContainer(m, mutable.config().home())));
    } else {
      wanted.add(new Mount.Bind(spec.workspace(), Sandbox.WORKSPACE, true));
      wanted.add(new Mount.Empty(Sandbox.TMP));
      wanted.add(new Mount.Empty(Sandbox.HOME));
      wanted.addAll(spec.mounts());
    }
  }

  /** Root in a mutable container could leave files that the user cannot delete, or setuid ones. */
  private Mount forMutableContainer(Mount mount, String home) {
    if (!(mount instanceof Mount.Bind(Path source, String target, boolean writable))) {
      return mount;
    }
    boolean ownCopy =
        source.startsWith(requireNonNull(copies.getParent())) && Files.isRegularFile(source);
    boolean inHome = Path.of(target).startsWith(Sandbox.HOME);
    String at = inHome ? home + target.substring(Sandbox.HOME.length()) : target;
    return new Mount.Bind(source, at, writable && ownCopy);
  }

  List<String> targets() {
    return wanted.stream().map(Mount::target).toList();
  }

  Path copies() {
    return copies;
  }

  List<String> emptyFolders() {
    return wanted.stream().filter(Mount.Empty.class::isInstance).map(Mount::target).toList();
  }

  /** Makes the copies, which may take a while, and gives the mounts for the engine. */
  List<Mount> prepare() throws IOException {
    List<Mount> mounts = new ArrayList<>();
    for (Mount mount : wanted) {
      if (mount instanceof Mount.Throwaway view) {
        mounts.add(view.copyTo(copies.resolve(Integer.toString(mounts.size()))));
      } else if (!(mount instanceof Mount.Root)) {
        mounts.add(mount);
      }
    }
    for (Mount mount :
        spec.mutableContainer().isPresent() ? List.<Mount>of() : List.copyOf(mounts)) {
      if (mount instanceof Mount.Bind bind && bind.writable()) {
        writable.add(bind.source());
      }
      // An engine would make the folders that lead to a mount as root, where no command can write.
      Path target = Path.of(mount.target());
      if (mount instanceof Mount.Bind bind
          && Files.isDirectory(bind.source())
          && target.startsWith(Sandbox.WORKSPACE)) {
        Files.createDirectories(
            spec.workspace().resolve(Path.of(Sandbox.WORKSPACE).relativize(target)));
      }
      for (Path up = target.getParent();
          up != null && up.startsWith(Sandbox.HOME);
          up = up.getParent()) {
        Path folder = up;
        if (mounts.stream().noneMatch(other -> covers(other, folder))) {
          mounts.add(new Mount.Empty(folder.toString()));
        }
      }
    }
    return hiddenPaths.mask(mounts);
  }

  private static boolean covers(Mount mount, Path folder) {
    return mount instanceof Mount.Bind
        ? folder.startsWith(mount.target())
        : folder.toString().equals(mount.target());
  }

  /** Call it before a command, and only while no process of another is left. */
  void lend() throws IOException {
    for (Path folder : writable) {
      containerUser.lend(
          folder, !lent.add(folder), path -> !path.equals(folder) && hiddenPaths.hides(path));
    }
  }

  /** Call it once no process of a command is left. */
  void giveBack() throws IOException {
    for (Path folder : lent) {
      containerUser.giveBack(folder);
    }
    lent.clear();
  }

  @Override
  public void close() throws IOException {
    FileOps.delete(copies);
  }
}
