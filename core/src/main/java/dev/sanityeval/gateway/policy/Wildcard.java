package dev.sanityeval.gateway.policy;

import dev.sanityeval.support.shell.ShellWord;

/** Matches a pattern with {@code *} against text that may have unknown parts, such as variables. */
final class Wildcard {
  private Wildcard() {}

  /** Whether it matches whatever the unknown parts turn out to be. */
  static boolean alwaysMatches(String pattern, String text) {
    return matches(pattern, text, false, false);
  }

  /** Whether it matches for some value of the unknown parts. */
  static boolean mayMatch(String pattern, String text) {
    return matches(pattern, text, true, false);
  }

  /** Matches a file name, where {@code ?} also matches one character. */
  static boolean matchesName(String pattern, String name) {
    return matches(pattern, name, false, true);
  }

  /** Tracks every pattern position that the text so far can reach, so it never backtracks. */
  private static boolean matches(
      String pattern, String text, boolean optimistic, boolean questionMark) {
    int size = pattern.length();
    boolean[] at = new boolean[size + 1];
    at[0] = true;
    boolean alive = skipWildcards(pattern, at, '\0');
    for (int i = 0; alive && i < text.length(); i++) {
      char c = text.charAt(i);
      boolean open = optimistic && ShellWord.isMark(c);
      for (int p = size; !open && p >= 0; p--) {
        boolean stays = at[p] && p < size && pattern.charAt(p) == '*';
        char before = p > 0 ? pattern.charAt(p - 1) : '*';
        at[p] =
            stays
                || (before != '*' && at[p - 1] && (before == c || (questionMark && before == '?')));
      }
      alive = skipWildcards(pattern, at, open ? c : '\0');
    }
    return at[size];
  }

  private static boolean skipWildcards(String pattern, boolean[] at, char mark) {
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
