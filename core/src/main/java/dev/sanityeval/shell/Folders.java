package dev.sanityeval.shell;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The working folders that a shell may be in at some point of a line. */
public record Folders(Set<String> paths) {
  /** Could be any. */
  public static final Folders UNKNOWN = new Folders(Set.of());

  private static final int MOST = 16;
  private static final int LONGEST = 4096;

  public static Folders of(String path) {
    return new Folders(Set.of(path));
  }

  public Folders or(Folders other) {
    Set<String> both = new TreeSet<>(paths);
    both.addAll(other.paths);
    return paths.isEmpty() || other.paths.isEmpty() || both.size() > MOST
        ? UNKNOWN
        : new Folders(both);
  }

  /** Every path that the word may name from here; none if that cannot be told. */
  public Set<String> resolve(Word word) {
    String path = word.value();
    if (!word.isKnown() || path.length() > LONGEST || path.matches("(?s)~[^/].*")) {
      return Set.of();
    }
    return path.startsWith("/") || path.startsWith("~")
        ? Set.of(path)
        : paths.stream()
            .map(folder -> folder + "/" + path)
            .collect(Collectors.toCollection(TreeSet::new));
  }

  /** After cd, which takes {@code ..} by the name or, failing that, past a link. */
  public Folders enter(Word word) {
    Set<String> entered = new TreeSet<>();
    for (String path : resolve(word)) {
      if (path.length() > LONGEST || (path.startsWith("~") && path.contains(".."))) {
        return UNKNOWN;
      }
      entered.add(path.contains("..") ? path : normal(path));
      entered.add(normal(path));
    }
    return entered.size() > MOST ? UNKNOWN : new Folders(entered);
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
