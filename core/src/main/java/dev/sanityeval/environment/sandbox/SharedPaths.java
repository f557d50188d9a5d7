package dev.sanityeval.environment.sandbox;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.SandboxSettings;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The {@code [sandbox]} path keys, resolved.
 *
 * @param shared the user's files, which only an agent's sandbox gets
 * @param writable private folders, which the grader gets too
 * @param masked what stays out of sight inside the shared ones
 */
public record SharedPaths(List<Mount.Bind> shared, List<Mount> writable, Set<Path> masked) {
  public static final SharedPaths NONE = new SharedPaths(List.of(), List.of(), Set.of());

  private static final Set<String> RESERVED =
      Set.of("/", "/home", "/proc", "/dev", "/run", "/etc", Sandbox.TMP, Sandbox.WORKSPACE);
  private static final Pattern SECRET_NAME =
      Pattern.compile("(docker|podman|containerd)\\.sock|\\.ssh|\\.env(\\.(?!example$).+)?");

  /**
   * @throws InputException for a path that would cover one of the sandbox's own
   */
  public static SharedPaths resolve(
      SandboxSettings settings, ProcessEnvironment environment, Notices notices) {
    Problems problems = new Problems();
    Set<Path> denied = new HashSet<>();
    settings.readableDenylist().forEach(typed -> denied.add(FileOps.real(environment.path(typed))));
    List<Mount.Bind> shared = new ArrayList<>();
    for (boolean writable : List.of(false, true)) {
      String key = writable ? "shared_readwrite_dirs" : "shared_readonly_dirs";
      for (String typed :
          writable ? settings.sharedReadwriteDirs() : settings.sharedReadonlyDirs()) {
        Path source = FileOps.real(environment.in(environment.home()).path(typed));
        String target = target(typed);
        if (RESERVED.contains(target)) {
          problems.add("sandbox." + key, target + " cannot be shared whole. Share a folder in it.");
        } else if (!Files.exists(source)) {
          notices.warn("sandbox." + key + ": " + source + " does not exist, so it is not shared");
        } else if (denied.stream().noneMatch(source::startsWith)) {
          shared.add(new Mount.Bind(source, target, writable));
        }
      }
    }
    List<Mount> writable = new ArrayList<>();
    for (String typed : settings.writableDirs()) {
      String target = target(typed);
      if (!RESERVED.contains(target)) {
        writable.add(new Mount.Empty(target));
      } else if (!target.equals(Sandbox.TMP) && !target.equals(Sandbox.WORKSPACE)) {
        problems.add("sandbox.writable_dirs", target + " cannot be replaced. Name a folder in it.");
      }
    }
    problems.throwIfAny();

    Set<Path> masked = new HashSet<>();
    shared.forEach(bind -> masked.addAll(secretsIn(bind.source())));
    shared.forEach(bind -> masked.remove(bind.source()));
    masked.addAll(denied);
    return new SharedPaths(shared, writable, masked);
  }

  /** What an agent's sandbox gets. */
  public List<Mount> all() {
    return Stream.<Mount>concat(writable.stream(), shared.stream()).toList();
  }

  private static String target(String typed) {
    String path = typed.replaceFirst("^~(/|$)", "");
    return Path.of(Sandbox.HOME).resolve(path).normalize().toString();
  }

  /** The real paths of files and folders that usually hold secrets, at any depth below a folder. */
  public static Set<Path> secretsIn(Path root) {
    return find(root, (path, _) -> !path.equals(root) && isSecret(path)).stream()
        .map(FileOps::real)
        .collect(Collectors.toSet());
  }

  private static boolean isSecret(Path path) {
    return SECRET_NAME.matcher(FileOps.name(path)).matches() || path.endsWith(".git/config");
  }

  /**
   * The outermost paths below a root that match. A folder that cannot be read is no error.
   *
   * @param matches takes a path, and whether it is a socket, a pipe or a device
   */
  static List<Path> find(Path root, BiPredicate<Path, Boolean> matches) {
    List<Path> found = new ArrayList<>();
    try {
      Files.walkFileTree(
          root,
          new SimpleFileVisitor<Path>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
              return visit(folder, false);
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
              return visit(file, attributes.isOther());
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) {
              return visit(file, false);
            }

            private FileVisitResult visit(Path path, boolean special) {
              if (!matches.test(path, special)) {
                return FileVisitResult.CONTINUE;
              }
              found.add(path);
              return FileVisitResult.SKIP_SUBTREE;
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found;
  }
}
