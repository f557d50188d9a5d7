package dev.sanityeval.grading.reports;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.trial.ExitStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A TAP stream, or several printed one after another. A subtest is a test of its own, in a group
 * that has the name of its parent.
 */
final class TapReader implements TestReportReader {
  private static final int INDENT = 4;
  private static final int MAX_DEPTH = 200;
  private static final Pattern PLAN = Pattern.compile("1\\.\\.(\\d{1,9})\\s*+(?:#.*)?");
  private static final Pattern PLAN_AT_END = Pattern.compile("1\\.\\.(\\d{1,9})$");
  private static final Pattern HEADING = Pattern.compile("# Subtest(?::(.*))?");

  private final TestReport report;

  /** The top level, and then the subtests that are open at each depth. */
  private final List<TapLevel> levels = new ArrayList<>(List.of(new TapLevel(null)));

  private int results;
  private int resultsAfterText;
  private int lastResultIndent = -1;
  private int yamlIndent = -1;
  private boolean bailedOut;

  TapReader(TestReport report) {
    this.report = report;
  }

  @Override
  public String read(String line) {
    int indent = 0;
    while (indent < line.length() && line.charAt(indent) == ' ') {
      indent++;
    }
    String text = line.substring(indent);
    if (report.refusal().isEmpty() && !text.isBlank() && !isYaml(indent, text)) {
      lastResultIndent = -1;
      boolean known = indent % INDENT == 0 && readAt(indent / INDENT, text);
      if (!known) {
        readAfterText(line);
      }
    }
    return line + "\n";
  }

  /** A YAML block follows a result, and may quote anything, TAP too. */
  private boolean isYaml(int indent, String text) {
    if (yamlIndent >= 0 && indent >= yamlIndent) {
      yamlIndent = indent == yamlIndent && text.strip().equals("...") ? -1 : yamlIndent;
      return true;
    }
    boolean starts =
        lastResultIndent >= 0 && indent > lastResultIndent && text.strip().equals("---");
    yamlIndent = starts ? indent : -1;
    lastResultIndent = -1;
    return starts;
  }

  /** Returns whether the text is a line of TAP other than a comment. */
  private boolean readAt(int depth, String text) {
    Optional<TapResult> result = TapResult.of(text);
    Matcher plan = PLAN.matcher(text);
    Matcher heading = HEADING.matcher(text);
    if (result.isPresent()) {
      result(depth, result.get(), text);
    } else if (plan.matches()) {
      level(depth).plan(Long.parseLong(plan.group(1)));
    } else if (heading.matches()) {
      heading(depth, requireNonNullElse(heading.group(1), "").strip());
    } else if (text.equals("}") && levels.size() == depth + 2) {
      if (levels.get(depth).closeBrace(levels.getLast())) {
        levels.removeLast();
      }
    } else if (text.startsWith("Bail out!")) {
      bailedOut |= depth == 0;
    } else {
      return false;
    }
    return true;
  }

  private void result(int depth, TapResult result, String text) {
    if (++results > ReportLimits.MAX_TESTS) {
      report.refuse(ReportLimits.TOO_MANY_TESTS);
    }
    level(depth).add(result, closeBelow(depth));
    lastResultIndent = depth * INDENT;
    if (depth == 0 && !(result.isNumbered() && result.dashed())) {
      // A print of "ok " may have run into the runner's line.
      readAfterText(text);
    }
  }

  /** Perl's older form indents the heading with the subtests; the others put it above them. */
  private void heading(int depth, String name) {
    if (depth > 0 && (levels.size() <= depth || levels.get(depth).isUnused())) {
      level(depth).name(name);
    } else {
      closeBelow(depth);
      level(depth + 1).name(name);
    }
  }

  private void readAfterText(String line) {
    Optional<TapResult> result = TapResult.within(line);
    Matcher plan = PLAN_AT_END.matcher(line);
    if (result.isPresent() && ++resultsAfterText <= 2 * ReportLimits.MAX_TESTS) {
      boolean endsSubtests = result.get().place() == TapResult.Place.AFTER_TEXT;
      levels.getFirst().add(result.get(), endsSubtests ? closeBelow(0) : null);
    } else if (result.isPresent()) {
      report.refuse(ReportLimits.TOO_MANY_TESTS);
    }
    if (plan.find()) {
      levels.getFirst().planAfterText(Long.parseLong(plan.group(1)));
    }
  }

  private TapLevel level(int depth) {
    if (depth > MAX_DEPTH) {
      report.refuse("the report's subtests nest deeper than the limit of " + MAX_DEPTH);
      return new TapLevel(null);
    }
    while (levels.size() <= depth) {
      levels.add(new TapLevel(null));
    }
    return levels.get(depth);
  }

  /** Returns the subtests that were open right below this depth. */
  private @Nullable TapLevel closeBelow(int depth) {
    TapLevel subtests = null;
    while (levels.size() > depth + 1) {
      subtests = levels.removeLast();
    }
    return subtests;
  }

  @Override
  public void finish(ExitStatus exit) {
    boolean asPlanned = levels.getFirst().report(report, "", exit.succeeded(), false);
    if (levels.size() > 1) {
      levels.get(1).reportUnfinished(report, "", levels.subList(2, levels.size()));
    }
    report.finish(asPlanned && !bailedOut);
  }
}
