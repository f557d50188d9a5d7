package dev.sanityeval.gateway.policy;

import dev.sanityeval.support.shell.ShellWord;

/**
 * Text in which {@code *} stands for anything, matched against text that may have unknown parts.
 */
final class Wildcard {
  private Wildcard() {}

  /** Whether it matches whatever the unknown parts turn out to be. */
  static boolean surely(String pattern, String text) {
    return run(pattern, text, false, false);
  }

  /** Whether they could turn out so that it matches. */
  static boolean maybe(String pattern, String text) {
    return run(pattern, text, true, false);
  }

  /** With {@code ?} for one character. */
  static boolean name(String pattern, String name) {
    return run(pattern, name, false, true);
  }

  /** Keeps every place in the pattern that the text so far can reach, so nothing backtracks. */
  private static boolean run(String pattern, String text, boolean hopeful, boolean single) {
    int size = pattern.length();
    boolean[] at = new boolean[size + 1];
    at[0] = true;
    boolean alive = spread(pattern, at, '\0');
    for (int i = 0; alive && i < text.length(); i++) {
      char c = text.charAt(i);
      boolean open = hopeful && ShellWord.isMark(c);
      for (int p = size; !open && p >= 0; p--) {
        boolean stays = at[p] && p < size && pattern.charAt(p) == '*';
        char before = p > 0 ? pattern.charAt(p - 1) : '*';
        at[p] = stays || (before != '*' && at[p - 1] && (before == c || (single && before == '?')));
      }
      alive = spread(pattern, at, open ? c : '\0');
    }
    return at[size];
  }

  private static boolean spread(String pattern, boolean[] at, char mark) {
    boolean alive = at[pattern.length()];
    for (int p = 0; p < pattern.length(); p++) {
      char c = pattern.charAt(p);
      at[p + 1] |=
          at[p] && (c == '*' || mark == ShellWord.ANY || (mark == ShellWord.NAME && c != '/'));
      alive |= at[p];
    }
    return alive;
  }
}
