package dev.sanityeval.diagnostics.doctor;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.diagnostics.doctor.CheckResults.Check;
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
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Checks that an agent could write to the project and to the package managers' caches. */
record WriteChecks(ProcessEnvironment agent, ProjectRepository repository) {
  /** How far below a folder to look for folders that `sudo` has left behind. */
  private static final int DEPTH = 2;

  /**
   * @param variable the variable that overrides its path
   * @param program the cache is checked only if this program is installed
   */
  private record Cache(String variable, String defaultPath, String program, int depth) {}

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

  private static final Map<String, String> BASE_VARIABLES =
      Map.of("~/.cache", "XDG_CACHE_HOME", "~/.local/share", "XDG_DATA_HOME", "~/go", "GOPATH");

  void run(CheckResults results) throws IOException {
    Set<Path> reported = new HashSet<>();
    checkWorkspace(results.check("permission.workspace", FailureLayer.PERMISSION), reported);
    checkCaches(results.check("permission.cache", FailureLayer.PERMISSION), reported);
  }

  private void checkWorkspace(Check check, Set<Path> reported) throws IOException {
    List<Path> folders = new ArrayList<>(List.of(FileOps.real(agent.workingDir())));
    repository.gitFolder().ifPresent(folders::add);
    for (Path folder : folders) {
      List<Path> blocked = blocked(folder, DEPTH).stream().filter(reported::add).toList();
      if (!blocked.isEmpty()) {
        // A project may keep other folders read-only on purpose.
        String needed = ".*/(\\.git|node_modules|\\.venv|target|build)(/.*)?";
        boolean fail =
            blocked.stream()
                .anyMatch(path -> path.equals(folder) || path.toString().matches(needed));
        check.failOrWarn(fail, cannotWrite(blocked), permissionFix(blocked.getFirst(), agent));
      }
    }
    String gitError = repository.error().orElse("");
    if (gitError.contains("dubious ownership")) {
      String top = gitError.replaceFirst(".*?repository at '(.*?)'( \\|.*)?", "$1");
      check.fail(
          "git refuses " + top + ", which belongs to another user.",
          "If you trust it, run `git config --global --add safe.directory %s`."
              .formatted(ShellQuoting.quote(top)));
    }
    check.otherwiseOk(agent.workingDir() + " is writable.");
  }

  private void checkCaches(Check check, Set<Path> reported) throws IOException {
    for (Cache cache : KNOWN) {
      Path folder = location(cache);
      boolean installed = agent.findProgram(cache.program()).isPresent();
      List<Path> blocked = installed ? blocked(folder, cache.depth()) : List.of();
      if (!blocked.isEmpty() && reported.add(blocked.getFirst())) {
        String variable = cache.variable();
        String move = variable.isEmpty() ? "" : " Or name another folder in " + variable + ".";
        check.fail(
            "The cache " + folder + " is not writable. " + cannotWrite(blocked),
            permissionFix(blocked.getFirst(), agent) + move);
      }
    }
    check.otherwiseOk("The temporary folder and the package managers' caches are writable.");
  }

  private Path location(Cache cache) {
    String defaultPath = cache.defaultPath();
    for (Map.Entry<String, String> base : BASE_VARIABLES.entrySet()) {
      String folders = agent.get(base.getValue()).orElse(base.getKey());
      defaultPath = defaultPath.replace(base.getKey(), folders.split(":", 2)[0]);
    }
    Optional<String> upperCase = agent.get(cache.variable().toUpperCase(Locale.ROOT));
    return agent.path(agent.get(cache.variable()).or(() -> upperCase).orElse(defaultPath));
  }

  /** The outermost folders that are not writable. For a missing folder, checks its parent. */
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
    PosixFileAttributes attributes = Files.readAttributes(first, PosixFileAttributes.class);
    String mode =
        attributes.isDirectory()
            ? PosixFilePermissions.toString(attributes.permissions())
            : "a file";
    List<String> others = blocked.stream().skip(1).map(Path::toString).toList();
    String more = others.isEmpty() ? "" : ", or in " + Wording.list(others, 3);
    return "Nothing can be written in %s (%s, owner %s)%s."
        .formatted(first, mode, attributes.owner().getName(), more);
  }

  static String permissionFix(Path blocked, ProcessEnvironment environment) throws IOException {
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
