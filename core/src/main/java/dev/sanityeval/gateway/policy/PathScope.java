package dev.sanityeval.gateway.policy;

import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.support.errors.InputException;
import java.text.Normalizer;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * The scope of a Read or Write rule: a glob of absolute paths, split into names.
 *
 * @param anywhere whether it was typed with a leading {@code **}, so that a deny or ask rule
 *     applies outside the workspace too
 */
record PathScope(List<String> names, boolean anywhere) implements RuleScope {
  private static final String DEEP = "**";

  static PathScope parse(String text) {
    List<String> typed = split(text);
    if (typed.contains("..") || text.matches("(?s)!.*|~[^/].*|.*[\\\\$].*|.*\\{.*,.*}.*")) {
      throw new InputException(
          "is not a path pattern. Use names with / between them, *, ? and **; write one rule for"
              + " each choice, and no .. or variable.");
    }
    if (typed.stream().anyMatch(name -> name.contains(DEEP) && !name.equals(DEEP))) {
      throw new InputException("has ** within a name. It stands alone, as in src/**/*.ts.");
    }
    String absolute =
        text.startsWith("/")
            ? text
            : text.startsWith("~")
                ? Sandbox.HOME + text.substring(1)
                : Sandbox.WORKSPACE + "/" + text;
    boolean folder = text.endsWith("/") || !(text.contains("*") || text.contains("?"));
    return new PathScope(split(folder ? absolute + "/" + DEEP : absolute), text.startsWith(DEEP));
  }

  private static List<String> split(String path) {
    return Stream.of(Normalizer.normalize(path, Normalizer.Form.NFC).split("/"))
        .filter(name -> !name.isEmpty() && !name.equals("."))
        .toList();
  }

  @Override
  public boolean alwaysMatches(String path) {
    return matches(names, path);
  }

  @Override
  public boolean mayMatch(String path) {
    return matches(anywhere ? names.subList(1, names.size()) : names, path);
  }

  private static boolean matches(List<String> pattern, String path) {
    List<String> parts = split(path);
    BitSet reached = new BitSet();
    reached.set(0);
    for (String name : pattern) {
      BitSet next = new BitSet();
      if (name.equals(DEEP) && !reached.isEmpty()) {
        next.set(reached.nextSetBit(0), parts.size() + 1);
      } else {
        reached.stream()
            .filter(i -> i < parts.size() && Wildcard.matchesName(name, parts.get(i)))
            .forEach(i -> next.set(i + 1));
      }
      reached = next;
    }
    return reached.get(parts.size());
  }
}
