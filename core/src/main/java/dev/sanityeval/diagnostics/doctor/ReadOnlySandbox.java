package dev.sanityeval.diagnostics.doctor;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * This machine as it is, for a command that may change nothing: it has no network, no terminal and
 * no sight of other processes, and what it writes to HOME or the project goes with it.
 *
 * <p>Unlike a sandbox it hides no file, since the user's own start-up files run in it.
 *
 * @param overlays false where HOME and the project can only be read-only
 */
record ReadOnlySandbox(
    Path bubblewrap,
    boolean overlays,
    ProcessEnvironment environment,
    TempFolders scratch,
    ProgramProbe probe) {
  /** The sockets in these lead to daemons, which would make changes for a command. */
  private static final List<Path> EMPTIED = List.of(Path.of("/tmp"), Path.of("/run"));

  /**
   * @param written the files and folders that it made, changed or deleted
   */
  record Result(ProgramProbe.Answer answer, List<Path> written) {}

  /** The best view that one of these programs gives. */
  static Optional<ReadOnlySandbox> open(
      List<Path> bubblewraps,
      ProcessEnvironment environment,
      TempFolders scratch,
      ProgramProbe probe)
      throws IOException {
    for (boolean overlays : List.of(true, false)) {
      for (Path program : bubblewraps) {
        ReadOnlySandbox view = new ReadOnlySandbox(program, overlays, environment, scratch, probe);
        if (view.run(List.of("/bin/sh", "-c", ":"), Map.of(), "", false).answer().succeeded()) {
          return Optional.of(view);
        }
      }
    }
    return Optional.empty();
  }

  /**
   * @param notAsRoot whether root is to pass for another user
   */
  Result run(List<String> command, Map<String, String> more, String input, boolean notAsRoot)
      throws IOException {
    try (TempFolders.Folder layers = scratch.folder("view")) {
      List<String> line =
          new ArrayList<>(
              List.of(
                  bubblewrap.toString(),
                  "--unshare-all",
                  "--unshare-user",
                  "--cap-drop",
                  "ALL",
                  "--die-with-parent",
                  "--new-session",
                  "--ro-bind",
                  "/",
                  "/",
                  "--proc",
                  "/proc",
                  "--dev",
                  "/dev"));
      if (notAsRoot && Files.getAttribute(layers.path(), "unix:uid").equals(0)) {
        line.addAll(List.of("--uid", "1000"));
      }
      // In the order of their paths, parents come before their children.
      Map<Path, List<String>> mounts = systemMounts();
      Map<Path, Path> uppers = new TreeMap<>();
      for (Path folder : ownFolders()) {
        String at = folder.toString();
        if (overlays) {
          Path upper = Files.createTempDirectory(layers.path(), "upper");
          Path work = Files.createTempDirectory(layers.path(), "work");
          uppers.put(folder, upper);
          mounts.put(
              folder,
              List.of("--overlay-src", at, "--overlay", upper.toString(), work.toString(), at));
        } else {
          mounts.put(folder, List.of("--ro-bind", at, at));
        }
      }
      mounts.values().forEach(line::addAll);
      line.addAll(List.of("--chdir", FileOps.real(environment.workingDir()).toString(), "--"));
      line.addAll(command);
      Map<String, String> variables = new HashMap<>(environment.variables());
      variables.putAll(more);
      ProgramProbe.Answer answer =
          probe.run(line, new ProcessEnvironment(variables, environment.workingDir()), input);
      List<Path> written = new ArrayList<>();
      for (Map.Entry<Path, Path> upper : uppers.entrySet()) {
        collect(upper.getValue(), upper.getKey(), written);
      }
      return new Result(answer, written);
    }
  }

  private Map<Path, List<String>> systemMounts() {
    Map<Path, List<String>> mounts = new TreeMap<>();
    List<Path> emptied =
        Stream.concat(EMPTIED.stream(), Stream.of(environment.tempFolder()))
            .filter(Files::isDirectory)
            .map(FileOps::real)
            .toList();
    emptied.forEach(folder -> mounts.put(folder, List.of("--tmpfs", folder.toString())));
    // NixOS and fnm keep programs there. What a program needs usually lies beside its folder.
    for (Path entry : ProgramLocations.folders(environment)) {
      Path parent = requireNonNullElse(entry.getParent(), entry);
      Path prefix = emptied.contains(parent) ? entry : parent;
      if (emptied.stream().anyMatch(prefix::startsWith)
          && ownFolders().stream().noneMatch(prefix::startsWith)) {
        mounts.putIfAbsent(prefix, List.of("--ro-bind-try", prefix.toString(), prefix.toString()));
      }
    }
    return mounts;
  }

  /** HOME and the project; just the outer one, where one holds the other. */
  private List<Path> ownFolders() {
    List<Path> both =
        Stream.of(environment.home(), environment.workingDir())
            .filter(Files::isDirectory)
            .map(FileOps::real)
            .filter(folder -> folder.getParent() != null)
            .distinct()
            .toList();
    return both.stream()
        .filter(folder -> both.stream().filter(folder::startsWith).count() == 1)
        .toList();
  }

  /** An empty folder counts, since a file that came and went leaves just that. */
  private static void collect(Path upper, Path place, List<Path> written) throws IOException {
    for (Path child : FileOps.children(upper)) {
      Path own = place.resolve(FileOps.name(child));
      int before = written.size();
      if (Files.isDirectory(child, NOFOLLOW_LINKS) && Files.isReadable(child)) {
        collect(child, own, written);
      }
      if (written.size() == before) {
        written.add(own);
      }
    }
  }
}
