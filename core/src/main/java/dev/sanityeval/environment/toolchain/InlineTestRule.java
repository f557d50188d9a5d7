package dev.sanityeval.environment.toolchain;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.text.SourceText;

/**
 * The {@code [inline_tests]} table: how to find the tests inside a source file.
 *
 * @param start matches a test or a module of tests, up to its opening bracket or its semicolon
 * @param unless matches the start of one that must stay where it is
 * @param literals matches comments and quoted text
 */
public record InlineTestRule(Pattern start, Pattern unless, Pattern literals) {

  /** A file in two parts. Both are text of one character for each byte. */
  public record Parts(String code, String tests) {
    /** The code, and after it some tests. */
    public FileData with(String otherTests, FileData original) {
      String text = otherTests.isEmpty() ? code : code + "\n" + otherTests;
      return original.with(text.getBytes(ISO_8859_1));
    }
  }

  public Parts split(FileData file) {
    String text = new String(file.bytes(), ISO_8859_1);
    if (file.isLink() || !text.contains("test")) {
      return new Parts(text, "");
    }
    String masked = SourceText.withoutLiterals(text, literals);
    StringBuilder code = new StringBuilder();
    StringBuilder tests = new StringBuilder();
    int done = 0;
    Matcher match = start.matcher(masked);
    while (match.find(done)) {
      int end =
          masked.charAt(match.end() - 1) == ';'
              ? match.end()
              : SourceText.closingBracket(masked, match.end()) + 1;
      if (end == 0) {
        break;
      }
      if (unless.matcher(match.group()).find()) {
        code.append(text, done, end);
      } else {
        code.append(text, done, startOfDocComment(text, match.start(), done));
        tests.append(text, match.start(), end).append('\n');
      }
      done = end;
    }
    return new Parts(code.append(text, done, text.length()).toString(), tests.toString());
  }

  /** A doc comment that is left without its item does not compile. */
  private static int startOfDocComment(String text, int item, int limit) {
    int start = item;
    while (start > limit) {
      int lineBefore = text.lastIndexOf('\n', start - 2) + 1;
      if (lineBefore < limit || !text.startsWith("///", lineBefore)) {
        break;
      }
      start = lineBefore;
    }
    return start;
  }
}
