package dev.sanityeval.domain.task;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.sanityeval.support.config.TomlSection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A list of patterns for paths, read as in a .gitignore: one with no slash matches a name at any
 * depth, one that matches a folder matches all below it, {@code !} excludes paths, and the last
 * match decides. No input causes exponential backtracking.
 */
@JsonIgnoreProperties({"texts", "rules"}) // `list --json` shows no patterns.
public record PathPatterns(List<String> texts, List<Rule> rules) {
  public static final PathPatterns NONE = new PathPatterns(List.of());

  private static final int MAX_ALTERNATIVES = 256;
  private static final String ANY_DEPTH = "**";

  record Rule(boolean includes, boolean foldersOnly, List<String> names) {}

  /**
   * @throws IllegalArgumentException with what is wrong, worded to follow a key's name
   */
  public PathPatterns(List<String> texts) {
    this(List.copyOf(texts), texts.stream().flatMap(PathPatterns::parse).toList());
  }

  /** Invalid patterns are a problem of the table, and read as none. */
  public static PathPatterns read(TomlSection table, String key) {
    try {
      return new PathPatterns(table.texts(key));
    } catch (IllegalArgumentException e) {
      table.problem(key, requireNonNull(e.getMessage()));
      return NONE;
    }
  }

  private static Stream<Rule> parse(String text) {
    String body = text.strip().replace('\\', '/').replaceFirst("^!", "");
    return alternatives(body, text).stream().map(one -> rule(one, text));
  }

  private static List<String> alternatives(String body, String text) {
    if (!body.replaceAll("\\{[^{}]*+}", "").matches("[^{}]*+")) {
      throw new IllegalArgumentException(
          "has \"" + text + "\", whose braces do not pair up. Write them like *.{js,ts}.");
    }
    List<String> all = List.of("");
    String[] parts = body.split("[{}]", -1);
    for (int i = 0; i < parts.length; i++) {
      List<String> choices = i % 2 == 0 ? List.of(parts[i]) : List.of(parts[i].split(",", -1));
      if ((long) all.size() * choices.size() > MAX_ALTERNATIVES) {
        throw new IllegalArgumentException(
            "has \"%s\", which expands to more than %d patterns. Use * instead."
                .formatted(text, MAX_ALTERNATIVES));
      }
      all = all.stream().flatMap(start -> choices.stream().map(start::concat)).toList();
    }
    return all;
  }

  private static Rule rule(String body, String text) {
    List<String> names = new ArrayList<>(List.of(body.split("/", -1)));
    names.removeIf(name -> name.isEmpty() || name.equals("."));
    if (names.isEmpty() || names.contains("..")) {
      throw new IllegalArgumentException(
          "has \"" + text + "\". Give a pattern for paths inside the workspace, such as src/**.");
    }
    boolean foldersOnly = body.endsWith("/") || body.endsWith("/" + ANY_DEPTH);
    if (!body.substring(0, body.length() - 1).contains("/")) {
      names.addFirst(ANY_DEPTH);
    }
    if (names.size() > 1 && names.getLast().equals(ANY_DEPTH)) {
      names.removeLast();
    }
    return new Rule(!text.strip().startsWith("!"), foldersOnly, List.copyOf(names));
  }

  public boolean matches(String file) {
    String[] path = file.split("/", -1);
    for (Rule rule : rules.reversed()) {
      if (matches(rule, path)) {
        return rule.includes();
      }
    }
    return false;
  }

  private static boolean matches(Rule rule, String[] path) {
    // reached[n]: the names of the rule so far can match the first n names of the path.
    boolean[] reached = new boolean[path.length + 1];
    reached[0] = true;
    for (String name : rule.names()) {
      if (name.equals(ANY_DEPTH)) {
        for (int n = 1; n <= path.length; n++) {
          reached[n] |= reached[n - 1];
        }
      } else {
        for (int n = path.length; n > 0; n--) {
          reached[n] = reached[n - 1] && matches(name, path[n - 1]);
        }
        reached[0] = false;
      }
    }
    for (int n = path.length - (rule.foldersOnly() ? 1 : 0); n > 0; n--) {
      if (reached[n]) {
        return true;
      }
    }
    return false;
  }

  private static boolean matches(String pattern, String name) {
    int p = 0;
    int n = 0;
    int star = -1;
    int afterStar = 0;
    while (n < name.length()) {
      if (p < pattern.length() && pattern.charAt(p) == '*') {
        star = p++;
        afterStar = n;
      } else if (p < pattern.length()
          && (pattern.charAt(p) == '?' || pattern.charAt(p) == name.charAt(n))) {
        p++;
        n++;
      } else if (star < 0) {
        return false;
      } else {
        // Only the last star ever needs to take more.
        p = star + 1;
        n = ++afterStar;
      }
    }
    return pattern.chars().skip(p).allMatch(c -> c == '*');
  }
}
