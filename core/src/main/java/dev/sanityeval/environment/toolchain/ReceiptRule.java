package dev.sanityeval.environment.toolchain;

import com.google.re2j.Pattern;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@code [[receipt]]} table: how to make each test leave a receipt when it has really passed.
 * docs/toolchains.md describes each key.
 *
 * @param literals matches comments and quoted text, which no insertion looks at
 * @param append the text for the end of each file that got an insertion
 * @param helper a file that is written outside the workspace
 */
public record ReceiptRule(
    List<PathMatcher> include,
    List<PathMatcher> exclude,
    @Nullable Pattern unless,
    @Nullable Pattern literals,
    List<Insertion> insertions,
    String append,
    @Nullable Helper helper,
    Map<String, String> variables) {
  /**
   * Text that goes at each match of a pattern.
   *
   * @param after whether it goes after the match, or before it
   * @param close goes before the bracket that closes the one with which the match ends
   */
  public record Insertion(Pattern at, boolean after, String text, String close) {}

  /** A file of the toolchain, by its name. */
  public record Helper(String name, String text) {}

  /** Whether the rule is for this test file. */
  public boolean fits(String path, String text) {
    return include.stream().anyMatch(glob -> glob.matches(Path.of(path)))
        && exclude.stream().noneMatch(glob -> glob.matches(Path.of(path)))
        && (unless == null || !unless.matcher(text).find());
  }

  /** What the rule read from other files than the toolchain's own. */
  String outsideText() {
    return append + (helper == null ? "" : helper.text());
  }
}
