package dev.sanityeval.grading.workspace;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One wildcard pattern of git's, on text with one character for each byte. A malformed pattern
 * matches nothing. No input causes backtracking.
 */
final class GitPattern {
  private static final Map<String, String> NAMED_CLASSES =
      Map.ofEntries(
          Map.entry("alnum", "\\p{Alnum}"),
          Map.entry("alpha", "\\p{Alpha}"),
          Map.entry("blank", "\\p{Blank}"),
          Map.entry("cntrl", "\\p{Cntrl}"),
          Map.entry("digit", "\\p{Digit}"),
          Map.entry("graph", "\\p{Graph}"),
          Map.entry("lower", "\\p{Lower}"),
          Map.entry("print", "\\p{Print}"),
          Map.entry("punct", "\\p{Punct}"),
          Map.entry("space", "[ \t\n\r]"),
          Map.entry("upper", "\\p{Upper}"),
          Map.entry("xdigit", "\\p{XDigit}"));
  private static final int BYTE_VALUES = 256;

  private sealed interface Step {}

  private record OneOf(BitSet bytes) implements Step {}

  private enum Wildcard implements Step {
    WITHIN_NAME,
    ANYTHING,
    ANY_FOLDERS
  }

  private final String text;
  private final List<Step> steps = new ArrayList<>();
  private int next;
  private boolean malformed;

  private GitPattern(String text) {
    this.text = text;
  }

  static GitPattern of(String text) {
    GitPattern pattern = new GitPattern(text);
    while (pattern.next < text.length()) {
      pattern.steps.add(pattern.readStep());
    }
    return pattern;
  }

  private Step readStep() {
    char c = read();
    if (c == '*') {
      return readStars();
    }
    BitSet bytes = new BitSet();
    if (c == '?') {
      bytes.set(0, BYTE_VALUES);
      bytes.clear('/');
    } else if (c == '[') {
      readClass(bytes);
      bytes.clear('/');
    } else {
      bytes.set(c == '\\' ? read() : c);
    }
    return new OneOf(bytes);
  }

  private char read() {
    malformed |= next >= text.length();
    return next < text.length() ? text.charAt(next++) : 0;
  }

  private boolean skip(String expected) {
    boolean found = text.startsWith(expected, next);
    next += found ? expected.length() : 0;
    return found;
  }

  private Wildcard readStars() {
    int first = next - 1;
    while (text.startsWith("*", next)) {
      next++;
    }
    if (next - first == 1 || (first > 0 && text.charAt(first - 1) != '/')) {
      return Wildcard.WITHIN_NAME;
    }
    if (next == text.length() || text.startsWith("\\/", next)) {
      return Wildcard.ANYTHING;
    }
    return skip("/") ? Wildcard.ANY_FOLDERS : Wildcard.WITHIN_NAME;
  }

  /** The first character is a member even if it is a closing bracket. */
  private void readClass(BitSet bytes) {
    boolean negated = skip("!") || skip("^");
    char previous = 0;
    do {
      char c = read();
      int close = text.startsWith(":", next) ? text.indexOf(']', next) : -1;
      if (c == '-' && previous != 0 && next < text.length() && text.charAt(next) != ']') {
        char last = skip("\\") ? read() : text.charAt(next++);
        bytes.set(previous, Math.max(previous, last + 1));
        previous = 0;
      } else if (c == '[' && close > next + 1 && text.charAt(close - 1) == ':') {
        addNamedClass(text.substring(next + 1, close - 1), bytes);
        next = close + 1;
        previous = 0;
      } else {
        previous = c == '\\' ? read() : c;
        bytes.set(previous);
      }
    } while (!malformed && !skip("]"));
    if (negated) {
      bytes.flip(0, BYTE_VALUES);
    }
  }

  private void addNamedClass(String name, BitSet bytes) {
    malformed |= !NAMED_CLASSES.containsKey(name);
    Pattern members = Pattern.compile(NAMED_CLASSES.getOrDefault(name, ""));
    IntStream.range(0, BYTE_VALUES)
        .filter(value -> members.matcher(Character.toString(value)).matches())
        .forEach(bytes::set);
  }

  boolean matches(String path) {
    // Each length of the path's start that the steps so far can match.
    BitSet reached = new BitSet();
    reached.set(0, !malformed);
    for (int i = 0; i < steps.size() && !reached.isEmpty(); i++) {
      reached = advance(steps.get(i), reached, path);
    }
    return reached.get(path.length());
  }

  private static BitSet advance(Step step, BitSet reached, String path) {
    BitSet after = step instanceof Wildcard ? (BitSet) reached.clone() : new BitSet();
    int last = step instanceof Wildcard ? path.length() : Math.min(path.length(), reached.length());
    for (int i = reached.nextSetBit(0); i < last; i++) {
      char c = path.charAt(i);
      boolean advances =
          switch (step) {
            case OneOf(BitSet bytes) -> reached.get(i) && bytes.get(c);
            case Wildcard.WITHIN_NAME -> after.get(i) && c != '/';
            case Wildcard.ANYTHING -> true;
            case Wildcard.ANY_FOLDERS -> c == '/';
          };
      if (advances) {
        after.set(i + 1);
      }
    }
    return after;
  }
}
