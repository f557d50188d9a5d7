package dev.sanityeval.support.process;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;

/** Quoting for a POSIX shell: a word stays one word, and none of it runs. */
public final class ShellQuoting {
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_@%+=:,./-]+");

  private ShellQuoting() {}

  public static String quote(String word) {
    return PLAIN.matcher(word).matches()
        ? word
        : "'" + word.replace("\0", "").replace("'", "'\\''") + "'";
  }

  public static String join(List<String> words) {
    return words.stream().map(ShellQuoting::quote).collect(joining(" "));
  }
}
