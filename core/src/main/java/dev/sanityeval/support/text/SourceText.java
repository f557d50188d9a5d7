package dev.sanityeval.support.text;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.Arrays;

/** Finds places in source code by patterns and brackets, with no parser for its language. */
public final class SourceText {
  private SourceText() {}

  /**
   * The text with spaces in place of each comment and quoted text.
   *
   * @param literals matches those. Where it has a group {@code at}, only that is replaced
   */
  public static String withoutLiterals(String text, Pattern literals) {
    char[] code = text.toCharArray();
    int part = literals.namedGroups().getOrDefault("at", 0);
    for (Matcher literal = literals.matcher(text); literal.find(); ) {
      int group = literal.start(part) < 0 ? 0 : part;
      Arrays.fill(code, literal.start(group), literal.end(group), ' ');
    }
    return new String(code);
  }

  /** Where the bracket that is open at {@code from} closes, or -1. */
  public static int closingBracket(String code, int from) {
    int depth = 1;
    for (int i = from; i < code.length(); i++) {
      switch (code.charAt(i)) {
        case '(', '[', '{' -> depth++;
        case ')', ']', '}' -> depth--;
        default -> {}
      }
      if (depth == 0) {
        return i;
      }
    }
    return -1;
  }
}
