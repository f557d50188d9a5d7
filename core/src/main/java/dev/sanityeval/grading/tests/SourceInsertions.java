package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Matcher;
import dev.sanityeval.environment.toolchain.ReceiptRule;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.text.SourceText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * A test file with the insertions of a {@link ReceiptRule}. Nothing is taken out, and no line
 * number moves.
 *
 * @param tests the names that the rule's patterns captured, without their quotes
 */
record SourceInsertions(FileData file, List<String> tests) {
  private static final String TEST_GROUP = "test";

  /**
   * @param number tells this file's {@code {site}} from that of another
   * @param expand fills in the other placeholders
   * @return empty if the rule finds no test in the file
   */
  static Optional<SourceInsertions> apply(
      ReceiptRule rule, FileData source, int number, UnaryOperator<String> expand) {
    // One character for each byte, so that the rest of the file stays exactly as it is.
    String text = new String(source.bytes(), ISO_8859_1);
    String code = withoutLiterals(text, rule);
    TreeMap<Integer, String> added = new TreeMap<>();
    Set<Integer> taken = new HashSet<>();
    List<String> tests = new ArrayList<>();
    int sites = 0;
    for (ReceiptRule.Insertion insertion : rule.insertions()) {
      String opening = asBytes(expand.apply(insertion.text()));
      String closing = asBytes(expand.apply(insertion.close()));
      int part = insertion.at().namedGroups().getOrDefault("at", 0);
      for (Matcher match = insertion.at().matcher(code); match.find(); ) {
        int at = insertion.after() ? match.end(part) : match.start(part);
        int end = closing.isEmpty() ? at : SourceText.closingBracket(code, match.end(part));
        if (end < 0 || !taken.add(at)) {
          continue;
        }
        String site = number + "." + sites;
        sites += (opening + closing).contains("{site}") ? 1 : 0;
        added.merge(at, fill(opening, site, match, text), String::concat);
        added.merge(end, fill(closing, site, match, text), String::concat);
        if (insertion.at().namedGroups().containsKey(TEST_GROUP)) {
          String name = new String(group(match, TEST_GROUP, text).getBytes(ISO_8859_1), UTF_8);
          tests.add(name.strip().replaceAll("^[\"'`]|[\"'`]$", ""));
        }
      }
    }
    if (sites == 0) {
      return Optional.empty();
    }
    StringBuilder edited = new StringBuilder();
    int copied = 0;
    for (var insertion : added.entrySet()) {
      edited.append(text, copied, insertion.getKey()).append(insertion.getValue());
      copied = insertion.getKey();
    }
    edited.append(text, copied, text.length()).append('\n');
    edited.append(asBytes(expand.apply(rule.append())));
    return Optional.of(
        new SourceInsertions(source.with(edited.toString().getBytes(ISO_8859_1)), tests));
  }

  private static String asBytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  /** The text with spaces in place of each literal, or of its group {@code at} if it has one. */
  static String withoutLiterals(String text, ReceiptRule rule) {
    return rule.literals() == null ? text : SourceText.withoutLiterals(text, rule.literals());
  }

  private static String fill(String template, String site, Matcher match, String text) {
    String filled = template.replace("{site}", site);
    for (String name : match.pattern().namedGroups().keySet()) {
      filled = filled.replace("{" + name + "}", group(match, name, text));
    }
    return filled;
  }

  private static String group(Matcher match, String name, String text) {
    return match.start(name) < 0
        ? ""
        : text.substring(match.start(name), match.end(name)).replaceAll("[\r\n]", " ");
  }
}
