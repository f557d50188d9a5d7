package dev.sanityeval.diagnostics.doctor;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.environment.sandbox.bubblewrap.BubblewrapReaper;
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
 * Runs a command on this machine's files without changing them. The command has no network and no
 * terminal, cannot see other processes, and its writes to HOME or the project are discarded.
 *
 * <p>Unlike a trial's sandbox it hides no file, because the user's start-up files run in it.
 *
 * @param overlays false where HOME and the project can only be read-only
 */
record ReadOnlySandbox(
    Path bubblewrap,
    boolean overlays,
    ProcessEnvironment environment,
    TempFolders scratch,
    ProgramProbe probe) {
  /** These hold the sockets of daemons, which could make changes on a command's behalf. */
  private static final List<Path> HIDDEN_FOLDERS = List.of(Path.of("/tmp"), Path.of("/run"));

  /**
   * @param written the files and folders that it made, changed or deleted
   */
  record Result(ProgramProbe.Output output, List<Path> written) {}

  /** Uses the first of these programs that works, preferring one that supports overlays. */
  static Optional<ReadOnlySandbox> open(
      List<Path> bubblewraps,
      ProcessEnvironment environment,
      TempFolders scratch,
      ProgramProbe probe)
      throws IOException {
    for (boolean overlays : List.of(true, false)) {
      for (Path program : bubblewraps) {
        ReadOnlySandbox sandbox =
            new ReadOnlySandbox(program, overlays, environment, scratch, probe);
        if (sandbox.run(List.of("/bin/sh", "-c", ":"), Map.of(), "", false).output().succeeded()) {
          return Optional.of(sandbox);
        }
      }
    }
    return Optional.empty();
  }

  /**
   * @param notAsRoot whether to map root to an ordinary user id
   */
  Result run(
      List<String> command, Map<String, String> extraVariables, String input, boolean notAsRoot)
      throws IOException {
    try (TempFolders.Folder layers = scratch.folder("view");
        BubblewrapReaper reaper = BubblewrapReaper.start()) {
      List<String> arguments = new ArrayList<>(List.of(bubblewrap.toString()));
      arguments.addAll(List.of("--unshare-all", "--unshare-user", "--cap-drop", "ALL"));
      arguments.addAll(List.of("--die-with-parent", "--new-session"));
      arguments.addAll(reaper.arguments());
      arguments.addAll(List.of("--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"));
      if (notAsRoot && Files.getAttribute(layers.path(), "unix:uid").equals(0)) {
        arguments.addAll(List.of("--uid", "1000"));
      }
      // In the order of their paths, parents come before their children.
      Map<Path, List<String>> mounts = systemMounts();
      Map<Path, Path> uppers = new TreeMap<>();
      for (Path folder : userFolders()) {
        String at = folder.toString();
        if (overlays) {
          Path upper = Files.createTempDirectory(layers.path(), "upper");
          String work = Files.createTempDirectory(layers.path(), "work").toString();
          uppers.put(folder, upper);
          mounts.put(folder, List.of("--overlay-src", at, "--overlay", upper.toString(), work, at));
        } else {
          mounts.put(folder, List.of("--ro-bind", at, at));
        }
      }
      mounts.values().forEach(arguments::addAll);
      arguments.addAll(List.of("--chdir", FileOps.real(environment.workingDir()).toString(), "--"));
      arguments.addAll(command);
      Map<String, String> variables = new HashMap<>(environment.variables());
      variables.putAll(extraVariables);
      ProgramProbe.Output output =
          probe.run(arguments, new ProcessEnvironment(variables, environment.workingDir()), input);
      List<Path> written = new ArrayList<>();
      for (Map.Entry<Path, Path> upper : uppers.entrySet()) {
        collectWritten(upper.getValue(), upper.getKey(), written);
      }
      return new Result(output, written);
    }
  }

  private Map<Path, List<String>> systemMounts() {
    Map<Path, List<String>> mounts = new TreeMap<>();
    List<Path> hidden =
        Stream.concat(HIDDEN_FOLDERS.stream(), Stream.of(environment.tempFolder()))
            .filter(Files::isDirectory)
            .map(FileOps::real)
            .toList();
    hidden.forEach(folder -> mounts.put(folder, List.of("--tmpfs", folder.toString())));
    // NixOS and fnm keep programs there. What a program needs usually lies beside its folder.
    for (Path entry : ProgramLocations.folders(environment)) {
      Path parent = requireNonNullElse(entry.getParent(), entry);
      Path prefix = hidden.contains(parent) ? entry : parent;
      if (hidden.stream().anyMatch(prefix::startsWith)
          && userFolders().stream().noneMatch(prefix::startsWith)) {
        mounts.putIfAbsent(prefix, List.of("--ro-bind-try", prefix.toString(), prefix.toString()));
      }
    }
    return mounts;
  }

  /** HOME and the project; just the outer one, where one holds the other. */
  private List<Path> userFolders() {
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

  /** An empty folder counts: a file that was created and deleted leaves only that. */
  private static void collectWritten(Path upper, Path place, List<Path> written)
      throws IOException {
    for (Path child : FileOps.children(upper)) {
      Path own = place.resolve(FileOps.name(child));
      int before = written.size();
      if (Files.isDirectory(child, NOFOLLOW_LINKS) && Files.isReadable(child)) {
        collectWritten(child, own, written);
      }
      if (written.size() == before) {
        written.add(own);
      }
    }
  }
}
