package dev.sanityeval.results.toolerrors;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Redactor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Redacts and shortens text from a log. The secrets in another program's log are unknown, so they
 * are also detected by their format and by the name that precedes them.
 */
public record LogExcerpts(Redactor known) {
  public static final LogExcerpts BY_SHAPE = new LogExcerpts(Redactor.NONE);

  private static final int MAX_LENGTH = 300;
  private static final int MAX_SEARCHED_LENGTH = 4_000;
  private static final String MARK = "[redacted]";

  private static final Pattern SHAPES =
      Pattern.compile(
          "\\b(?:(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|pypi)[-_][\\w-]{16,}+|(?:npm|hf)_\\p{Alnum}{16,}+"
              + "|(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[\\w-]{30,}+|ya29\\.[\\w.-]{20,}+"
              + "|eyJ[\\w-]{8,}+\\.[\\w.-]{8,}+)|-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*)");
  private static final Pattern AFTER =
      Pattern.compile(
          "(://)[^/\\s]*(?=@)|((?i:\\bbearer|: basic|: token) ++)[^\\s\"']{6,}+"
              + "|((?i:\\bcookie): *+)[^\"'\\n]++"
              + "|( (?:-u|--user|--proxy-user)[ =]*+[\"']?[^\\s:]*+:)[^\\s\"']++"
              + "|(\\b(?:(?:mysql|mariadb)\\w*+ [^|;\\n]{0,200}?(?<= )-p|(?:sshpass|login) [^|;\\n]{0,200}?(?<= )-p *+))\\S++");
  private static final Pattern NAME =
      Pattern.compile("(?<![\\w-])(?:--[\\w-]++ ++(?!-)|[\\w-]++\\\\?[\"']?(?:: *+| *+= *+))");
  private static final Pattern VALUE =
      Pattern.compile("\\\\?\"[^\"]*+\"?|'[^']*+'?|[^\\s&\"',;]++");

  /** Words that look like a secret's name, and are followed by an error's message. */
  private static final Pattern HARMLESS =
      Pattern.compile("(?i)(?:\\w*(?:error|exception)|keys?|authentication|unauthorized): *");

  /** Also hides the values of this environment's secret variables. */
  public static LogExcerpts knowing(ProcessEnvironment environment) {
    return new LogExcerpts(new Redactor(environment.matching(Secrets::isSecretName).values()));
  }

  /** Returns one redacted line. The middle of a long text is cut out. */
  public String of(String text) {
    String safe = known.redact(text);
    safe = Wording.shorten(safe, MAX_SEARCHED_LENGTH);
    safe = SHAPES.matcher(safe).replaceAll(MARK);
    safe = AFTER.matcher(safe).replaceAll("$1$2$3$4$5" + MARK);
    safe = Wording.oneLine(withoutNamedValues(safe));
    return safe.codePointCount(0, safe.length()) <= MAX_LENGTH
        ? safe
        : Wording.shorten(safe, MAX_LENGTH / 2)
            + safe.substring(safe.offsetByCodePoints(safe.length(), -MAX_LENGTH / 2));
  }

  private static String withoutNamedValues(String text) {
    StringBuilder safe = new StringBuilder();
    Matcher name = NAME.matcher(text);
    Matcher value = VALUE.matcher(text);
    int copied = 0;
    while (name.find()) {
      if (name.start() >= copied
          && Secrets.isSecretName(name.group())
          && !HARMLESS.matcher(name.group()).matches()
          && value.region(name.end(), text.length()).lookingAt()) {
        safe.append(text, copied, name.end()).append(MARK);
        copied = value.end();
      }
    }
    return safe.append(text, copied, text.length()).toString();
  }
}
