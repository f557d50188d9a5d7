package dev.sanityeval.support.shell;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The working folders that a shell may be in at some point of a line. */
public record WorkingDirectories(Set<String> paths) {
  /** The shell could be in any folder. */
  public static final WorkingDirectories UNKNOWN = new WorkingDirectories(Set.of());

  private static final int MAX_PATHS = 16;
  private static final int MAX_LENGTH = 4096;

  public static WorkingDirectories of(String path) {
    return new WorkingDirectories(Set.of(path));
  }

  public WorkingDirectories or(WorkingDirectories other) {
    Set<String> both = new TreeSet<>(paths);
    both.addAll(other.paths);
    return paths.isEmpty() || other.paths.isEmpty() || both.size() > MAX_PATHS
        ? UNKNOWN
        : new WorkingDirectories(both);
  }

  /** Every path that the word may name from here; empty if that is unknown. */
  public Set<String> resolve(ShellWord word) {
    String path = word.value();
    if (!word.isKnown() || path.length() > MAX_LENGTH || path.matches("(?s)~[^/].*")) {
      return Set.of();
    }
    return path.startsWith("/") || path.startsWith("~")
        ? Set.of(path)
        : paths.stream()
            .map(folder -> folder + "/" + path)
            .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The folders after cd, which resolves {@code ..} lexically or, failing that, through links. */
  public WorkingDirectories enter(ShellWord word) {
    Set<String> entered = new TreeSet<>();
    for (String path : resolve(word)) {
      if (path.length() > MAX_LENGTH || (path.startsWith("~") && path.contains(".."))) {
        return UNKNOWN;
      }
      entered.add(path.contains("..") ? path : normal(path));
      entered.add(normal(path));
    }
    return entered.size() > MAX_PATHS ? UNKNOWN : new WorkingDirectories(entered);
  }

  /** Without {@code .}, {@code ..} and empty names, whatever links there are. */
  public static String normal(String path) {
    Deque<String> names = new ArrayDeque<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..")) {
        names.pollLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return (path.startsWith("~") ? "" : "/") + String.join("/", names);
  }
}
