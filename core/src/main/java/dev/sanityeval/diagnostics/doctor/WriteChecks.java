package dev.sanityeval.diagnostics.doctor;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Whether an agent could write to the project and to the package managers' caches. */
record WriteChecks(ProcessEnvironment agent, ProjectRepository repository) {
  private static final DoctorCheck.Kind WORKSPACE =
      new DoctorCheck.Kind("permission.workspace", FailureLayer.PERMISSION);
  private static final DoctorCheck.Kind CACHES =
      new DoctorCheck.Kind("permission.cache", FailureLayer.PERMISSION);

  /** How far below a folder to look for what a `sudo` has left. */
  private static final int DEPTH = 2;

  /**
   * @param variable what moves it
   * @param program whose it is; nobody needs the cache of a program that is not there
   */
  private record Cache(String variable, String usual, String program, int depth) {}

  private static final List<Cache> KNOWN =
      List.of(
          new Cache("TMPDIR", "/tmp", "/bin/sh", 0),
          new Cache("XDG_CACHE_HOME", "~/.cache", "/bin/sh", 0),
          new Cache("npm_config_cache", "~/.npm", "npm", DEPTH),
          new Cache("PNPM_HOME", "~/.local/share/pnpm", "pnpm", DEPTH),
          new Cache("BUN_INSTALL_CACHE_DIR", "~/.bun/install/cache", "bun", 0),
          new Cache("PIP_CACHE_DIR", "~/.cache/pip", "python3", DEPTH),
          new Cache("UV_CACHE_DIR", "~/.cache/uv", "uv", 1),
          new Cache("GOCACHE", "~/.cache/go-build", "go", 1),
          // Go makes what is in it read-only.
          new Cache("GOMODCACHE", "~/go/pkg/mod", "go", 0),
          new Cache("CARGO_HOME", "~/.cargo", "cargo", DEPTH),
          new Cache("GRADLE_USER_HOME", "~/.gradle", "java", 1),
          new Cache("", "~/.m2", "java", DEPTH));

  List<DoctorCheck> all() throws IOException {
    List<DoctorCheck> workspace = new ArrayList<>();
    Set<Path> told = new HashSet<>();
    for (Path folder :
        Stream.concat(Stream.of(FileOps.real(agent.workingDir())), repository.gitFolder().stream())
            .toList()) {
      List<Path> blocked = blocked(folder, DEPTH).stream().filter(told::add).toList();
      if (!blocked.isEmpty()) {
        // A project may well keep a folder read-only.
        boolean grave =
            blocked.contains(folder)
                || blocked.stream()
                    .anyMatch(path ->
                        path.toString()
                            .matches(".*/(\\.git|node_modules|\\.venv|target|build)(/.*)?"));
        workspace.add(
            WORKSPACE.fault(grave, cannotWrite(blocked), mend(blocked.getFirst(), agent)));
      }
    }
    if (repository.refusal().filter(why -> why.contains("dubious ownership")).isPresent()) {
      String top =
          repository.refusal().get().replaceFirst(".*?repository at '(.*?)'( \\|.*)?", "$1");
      workspace.add(
          WORKSPACE.fail(
              "git refuses " + top + ", which belongs to another user.",
              "If you trust it, run `git config --global --add safe.directory "
                  + ShellQuoting.quote(top)
                  + "`."));
    }
    List<DoctorCheck> caches = new ArrayList<>();
    for (Cache cache : KNOWN) {
      Path folder = place(cache);
      List<Path> blocked =
          agent.findProgram(cache.program()).isEmpty() ? List.of() : blocked(folder, cache.depth());
      if (!blocked.isEmpty() && told.add(blocked.getFirst())) {
        caches.add(
            CACHES.fail(
                "The cache " + folder + " is blocked. " + cannotWrite(blocked),
                mend(blocked.getFirst(), agent)
                    + (cache.variable().isEmpty()
                        ? ""
                        : " Or name another folder in " + cache.variable() + ".")));
      }
    }
    return Stream.concat(
            WORKSPACE.orOk(workspace, agent.workingDir() + " is writable.").stream(),
            CACHES
                .orOk(caches, "The temporary folder and the package managers' caches are writable.")
                .stream())
        .toList();
  }

  private Path place(Cache cache) {
    String usual = cache.usual();
    for (Map.Entry<String, String> base :
        Map.of("~/.cache", "XDG_CACHE_HOME", "~/.local/share", "XDG_DATA_HOME", "~/go", "GOPATH")
            .entrySet()) {
      usual =
          usual.replace(
              base.getKey(),
              agent.get(base.getValue()).map(list -> list.split(":", 2)[0]).orElse(base.getKey()));
    }
    return agent.path(
        agent
            .get(cache.variable())
            .or(() -> agent.get(cache.variable().toUpperCase(Locale.ROOT)))
            .orElse(usual));
  }

  /**
   * The outermost folders that take no new file. For one that is not there yet, its parent counts.
   */
  static List<Path> blocked(Path folder, int depth) throws IOException {
    Path parent = folder.getParent();
    if (!Files.exists(folder) && parent != null) {
      return blocked(parent, 0);
    }
    if (!Files.isDirectory(folder) || !Files.isWritable(folder) || !Files.isExecutable(folder)) {
      return List.of(folder);
    }
    List<Path> blocked = new ArrayList<>();
    for (Path child :
        depth > 0 && Files.isReadable(folder) ? FileOps.children(folder) : List.<Path>of()) {
      if (Files.isDirectory(child, NOFOLLOW_LINKS)) {
        blocked.addAll(blocked(child, depth - 1));
      }
    }
    return blocked;
  }

  static String cannotWrite(List<Path> blocked) throws IOException {
    Path first = blocked.getFirst();
    PosixFileAttributes facts = Files.readAttributes(first, PosixFileAttributes.class);
    return "Nothing can be written in %s (%s, owner %s)%s."
        .formatted(
            first,
            facts.isDirectory() ? PosixFilePermissions.toString(facts.permissions()) : "a file",
            facts.owner().getName(),
            blocked.size() == 1
                ? ""
                : ", or in "
                    + Wording.list(blocked.stream().skip(1).map(Path::toString).toList(), 3));
  }

  static String mend(Path blocked, ProcessEnvironment environment) throws IOException {
    String quoted = ShellQuoting.quote(blocked.toString());
    if (!Files.isDirectory(blocked)) {
      return "Move that file out of the way.";
    }
    if (Files.getFileStore(blocked).isReadOnly()) {
      return "It is mounted read-only: mount it writable, or work elsewhere.";
    }
    // The parent of a folder that is not there yet may be one of the system's.
    if (blocked.getNameCount() < 2
        || Stream.of(environment.home(), environment.workingDir())
            .map(FileOps::real)
            .noneMatch(FileOps.real(blocked)::startsWith)) {
      return "Have its owner make a folder there for you.";
    }
    return Files.getPosixFilePermissions(blocked)
            .containsAll(PosixFilePermissions.fromString("-wx------"))
        ? "If it is meant to be yours, run `sudo chown -R \"$(id -u)\" " + quoted + "`."
        : "Run `chmod u+rwx " + quoted + "`.";
  }
}
