package dev.sanityeval.domain.task;

import dev.sanityeval.support.config.TomlSection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The path of a report file from the top of the workspace, or a pattern for several. */
public final class ReportFilePattern {
  private static final String KEY = "report_file";
  private static final Pattern WILDCARD = Pattern.compile("[*?{\\[]");

  private final String text;
  private final String fixedStart;
  private final PathPatterns patterns;

  /**
   * @throws IllegalArgumentException with what is wrong, worded to follow a key's name
   */
  public ReportFilePattern(String text) {
    this.text = text;
    Matcher wildcard = WILDCARD.matcher(text);
    fixedStart = wildcard.find() ? text.substring(0, wildcard.start()) : text;
    patterns = new PathPatterns(hasWildcard() ? List.of("./" + text) : List.of());
  }

  /** The text of a table's {@code report_file}, if that is a valid pattern. */
  public static Optional<String> read(TomlSection table) {
    try {
      return table
          .text(KEY)
          .flatMap(path -> TaskReader.inside(table, KEY, path))
          .map(path -> new ReportFilePattern(path).text());
    } catch (IllegalArgumentException e) {
      table.problem(KEY, String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  public String text() {
    return text;
  }

  public boolean hasWildcard() {
    return fixedStart.length() < text.length();
  }

  public boolean matches(String path) {
    return path.equals(text) || (path.startsWith(fixedStart) && patterns.matches(path));
  }

  /** Whether a search has to enter this folder. */
  public boolean mayMatchBelow(String folder) {
    return folder.startsWith(fixedStart) || fixedStart.startsWith(folder + "/");
  }
}
