package dev.sanityeval.triage;

import dev.sanityeval.triage.Evidence.Match;
import dev.sanityeval.triage.Result.State;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Says whether a call failed, and by which rule. */
final class Judge {
  /** How far from the end a program's last words may stand. */
  private static final int LAST_LINES = 12;

  private static final int GIT_FATAL = 128;
  private static final Pattern COLOUR = Pattern.compile("\\e\\[[0-9;?]{0,40}+[A-Za-z]");

  /** An error message has a speaker, or says that it is one. A bare phrase is output. */
  private static final Pattern DIAGNOSTIC = Pattern.compile("(?i): |err|fail");

  private final Rules rules;

  Judge(Rules rules) {
    this.rules = rules;
  }

  Verdict of(Call call, Result result) {
    return switch (result.state()) {
      case INTERRUPTED, RUNNING -> Verdict.Fine.NO_FAILURE;
      case SUCCEEDED, UNTOLD ->
          call.isShell() ? ofHiddenExit(call, result) : Verdict.Fine.NO_FAILURE;
      case FAILED -> call.isShell() ? ofCommand(call, result) : ofTool(call, result);
      case DENIED -> ofTool(call, result);
    };
  }

  private Verdict ofTool(Call call, Result result) {
    String output = clean(result.output()).strip();
    // A file tool says what is wrong, and then quotes the file.
    String said = call.isOnFile() ? output.lines().findFirst().orElse("") : output;
    Evidence evidence = new Evidence(rules, call, result, said);
    Optional<Match> match =
        evidence
            .best(_ -> true)
            .filter(found -> found.rule().denied() || result.state() != State.DENIED);
    return failure(match, evidence, said.lines().findFirst().orElse(""), call.tool());
  }

  private Verdict ofCommand(Call call, Result result) {
    Provenance command = new Provenance(call.target(), rules);
    String output = clean(result.output());
    Evidence evidence = new Evidence(rules, call, result, output);
    int exit = result.exit() == null ? 0 : result.exit();
    Predicate<String> own =
        line -> command.isOwn(line) || (exit == GIT_FATAL && line.startsWith("fatal: "));
    if (command.expects(exit, output.isBlank(), rules)) {
      return unannounced(command, evidence, output).orElse(Verdict.Fine.EXPECTED_EXIT);
    }
    List<String> last = lastLines(output);
    if (!command.showsTextItRead()) {
      return failure(
          evidence.best(_ -> true),
          evidence,
          last.isEmpty() ? "" : last.getLast(),
          command.program());
    }
    Optional<Match> match = evidence.best(own);
    if (match.isEmpty() && (command.endsInWork() || command.worksBeforeReading())) {
      match = evidence.last(last::contains);
    }
    return failure(
        match, evidence, last.stream().filter(own).findFirst().orElse(""), command.program());
  }

  /** A pipe, a later command or the log's format can hide that a program failed. */
  private Verdict ofHiddenExit(Call call, Result result) {
    Provenance command = new Provenance(call.target(), rules);
    if (result.state() == State.SUCCEEDED && !command.hidesExit()) {
      return Verdict.Fine.NO_FAILURE;
    }
    String output = clean(result.output());
    // Most of a log is files that were read, and this spares them the search.
    if (command.showsTextItRead() && output.lines().noneMatch(command::isOwn)) {
      return Verdict.Fine.NO_FAILURE;
    }
    return unannounced(command, new Evidence(rules, call, result, output), output)
        .orElse(Verdict.Fine.NO_FAILURE);
  }

  /** A failure that only the output shows. */
  private Optional<Verdict> unannounced(Provenance command, Evidence evidence, String output) {
    return evidence
        .best(command.showsTextItRead() ? command::isOwn : _ -> true)
        // A start-up file that complains does so before every command, good or bad.
        .filter(match ->
            !match.rule().layer().isEnvironment()
                || (!match.rule().weak() && DIAGNOSTIC.matcher(match.line()).find()))
        .filter(_ ->
            command.showsTextItRead() || lastLines(output).stream().noneMatch(rules::isSuccess))
        .map(Judge::failure);
  }

  /**
   * @param line what to show if no rule names a line
   */
  private Verdict failure(Optional<Match> match, Evidence evidence, String line, String program) {
    for (int order = 0; order < rules.all().size(); order++) {
      Rule rule = rules.all().get(order);
      boolean outranks =
          match.isEmpty()
              || (!rule.weak()
                  && (match.get().rule().weak()
                      || (rules.isUsers(order) && order < match.get().order())));
      if (outranks && !rule.readsLines() && evidence.fitsWhole(rule)) {
        return new Verdict.Failure(rule, line, program);
      }
    }
    return match
        .map(Judge::failure)
        .orElseGet(() -> new Verdict.Failure(Rule.UNKNOWN, line, program));
  }

  private static Verdict failure(Match match) {
    return new Verdict.Failure(match.rule(), match.line(), match.rule().subject(match.line()));
  }

  private static String clean(String output) {
    String kept = Result.ends(output);
    return (kept.indexOf('\033') < 0 ? kept : COLOUR.matcher(kept).replaceAll(""))
        .replace('\r', '\n');
  }

  private static List<String> lastLines(String output) {
    List<String> lines =
        output.lines().map(String::stripTrailing).filter(line -> !line.isEmpty()).toList();
    return lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size());
  }
}
