package dev.sanityeval.grading.cases;

import com.google.re2j.Pattern;
import dev.sanityeval.support.config.YamlNode;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.text.Normalizer;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Looks for a text or a pattern. Line endings, and the two ways of writing an accent, make no
 * difference.
 *
 * @param predicate such as {@code contain "x"}
 */
record TextMatcher(String predicate, Function<String, OptionalInt> finder) {
  private static final int MAX_QUOTE_LENGTH = 300;

  static TextMatcher containing(String text, boolean ignoreCase) {
    UnaryOperator<String> fold = typed -> ignoreCase ? typed.toLowerCase(Locale.ROOT) : typed;
    String wanted = fold.apply(normal(text));
    return new TextMatcher(
        "contain " + quote(text) + (ignoreCase ? " in any case" : ""),
        subject ->
            IntStream.of(fold.apply(subject).indexOf(wanted)).filter(at -> at >= 0).findFirst());
  }

  static TextMatcher equalTo(String text) {
    return new TextMatcher(
        "be " + quote(text),
        subject -> subject.equals(normal(text)) ? OptionalInt.of(0) : OptionalInt.empty());
  }

  static TextMatcher matching(YamlNode node, boolean ignoreCase) {
    String regex = node.requiredText("'(?i)done'");
    String predicate =
        "match /" + Wording.shorten(regex, MAX_QUOTE_LENGTH) + (ignoreCase ? "/ in any case" : "/");
    try {
      Pattern pattern = RegexPatterns.compile(normal(regex), ignoreCase);
      return new TextMatcher(
          predicate,
          subject -> {
            var matcher = pattern.matcher(subject);
            return matcher.find() ? OptionalInt.of(matcher.start()) : OptionalInt.empty();
          });
    } catch (InputException e) {
      node.fault(e.problems().getFirst());
      return new TextMatcher(predicate, _ -> OptionalInt.empty());
    }
  }

  boolean matches(String subject) {
    return finder.apply(normal(subject)).isPresent();
  }

  /**
   * @param what the subject's name
   */
  CheckResult look(String what, String subject) {
    String text = normal(subject);
    OptionalInt at = finder.apply(text);
    if (text.isEmpty()) {
      return CheckResult.of(at.isPresent(), what + " is empty");
    }
    // A match far into a long text is shown where it is.
    int from =
        text.length() > MAX_QUOTE_LENGTH ? Math.clamp(at.orElse(0) - 60L, 0, text.length()) : 0;
    return CheckResult.of(
        at.isPresent(), what + " is " + quote((from > 0 ? "..." : "") + text.substring(from)));
  }

  static String quote(String text) {
    return Json.compact(Wording.shorten(text, MAX_QUOTE_LENGTH));
  }

  private static String normal(String text) {
    return Normalizer.normalize(text.replace("\r\n", "\n"), Normalizer.Form.NFC);
  }
}
