package dev.sanityeval.results.toolerrors;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.sanityeval.support.config.TomlSection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One cause of failure, and how to recognize it. docs/triage.md describes each field. */
public record TriageRule(
    String id,
    FailureLayer layer,
    String cause,
    String fix,
    List<String> text,
    @Nullable Pattern pattern,
    @Nullable Pattern unless,
    List<String> with,
    @Nullable Pattern command,
    @Nullable Integer exit,
    boolean denied,
    boolean weak) {
  static final TriageRule UNKNOWN =
      new TriageRule(
          "unknown",
          FailureLayer.UNKNOWN,
          "No rule explains it",
          "Read the call in its log. If it recurs, write a rule for it, and pass that with --rules.",
          List.of(),
          null,
          null,
          List.of(),
          null,
          null,
          false,
          true);

  static TriageRule read(TomlSection table) {
    table.require("layer");
    TriageRule rule =
        new TriageRule(
            table.requiredText("id").strip(),
            table.constant("layer", FailureLayer.class).orElse(FailureLayer.UNKNOWN),
            table.requiredText("cause"),
            table.requiredText("fix"),
            phrases(table, "text"),
            pattern(table, "pattern").orElse(null),
            pattern(table, "unless").orElse(null),
            phrases(table, "with"),
            pattern(table, "command").orElse(null),
            table.integer("exit", 1, 255).orElse(null),
            table.flag("denied").orElse(false),
            table.flag("weak").orElse(false));
    boolean narrowed =
        table.keys().stream().anyMatch(List.of("pattern", "command", "exit")::contains);
    if (!narrowed && !rule.denied && rule.text.isEmpty()) {
      table.problem(
          "text",
          "needs a phrase, or the rule would fit any failure. Add one, or pattern, command or exit.");
    }
    return rule;
  }

  private static List<String> phrases(TomlSection table, String key) {
    List<String> phrases = table.texts(key);
    if (phrases.stream()
        .anyMatch(phrase -> phrase.length() < PhraseIndex.MIN_LENGTH || phrase.contains("\n"))) {
      table.problem(
          key,
          "takes phrases of one line and at least %s characters. Use pattern for a shorter one."
              .formatted(PhraseIndex.MIN_LENGTH));
    }
    return phrases;
  }

  static Optional<Pattern> pattern(TomlSection table, String key) {
    try {
      return table.text(key).map(Pattern::compile);
    } catch (PatternSyntaxException e) {
      table.problem(key, "is not a regular expression that RE2 reads: " + e.getDescription() + ".");
      return Optional.empty();
    }
  }

  /** Whether it needs a line of output. Other rules match on the call alone. */
  boolean needsOutputLine() {
    return !text.isEmpty() || pattern != null;
  }

  boolean matchesCall(LoggedCall call, LoggedResult result) {
    return (exit == null || exit.equals(result.exit()))
        && (!denied || result.state() == LoggedResult.State.DENIED)
        && (command == null || command.matcher(call.target()).find());
  }

  boolean matchesLine(String line) {
    return (pattern == null || pattern.matcher(line).find())
        && (unless == null || !unless.matcher(line).find());
  }

  /** The text of the pattern's first matching group, such as a missing program's name. */
  String subject(String line) {
    if (pattern != null && pattern.groupCount() > 0) {
      Matcher found = pattern.matcher(line);
      int groups = found.find() ? found.groupCount() : 0;
      for (int group = 1; group <= groups; group++) {
        if (found.group(group) != null) {
          return found.group(group);
        }
      }
    }
    return "";
  }
}
