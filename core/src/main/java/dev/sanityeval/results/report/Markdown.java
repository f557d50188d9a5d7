package dev.sanityeval.results.report;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.errors.Wording;
import java.util.List;
import java.util.stream.Stream;

/** Builds Markdown in which text from users, tasks and agents stays text. */
public final class Markdown {
  private final StringBuilder page = new StringBuilder();

  public Markdown heading(int level, String text) {
    return block("#".repeat(level) + " " + escape(text));
  }

  public Markdown paragraph(String text) {
    return block(escape(text));
  }

  public Markdown bullets(List<String> items) {
    return items.isEmpty()
        ? this
        : block(items.stream().map(item -> "- " + escape(item)).collect(joining("\n")));
  }

  public Markdown table(List<String> header, List<List<String>> rows) {
    String rule = "|" + "---|".repeat(header.size());
    return block(
        Stream.concat(Stream.of(row(header), rule), rows.stream().map(Markdown::row))
            .collect(joining("\n")));
  }

  private static String row(List<String> cells) {
    return cells.stream().map(Markdown::escape).collect(joining(" | ", "| ", " |"));
  }

  private Markdown block(String text) {
    page.append(page.isEmpty() ? "" : "\n").append(text).append('\n');
    return this;
  }

  /** An underscore inside a word is no markup, and stays readable in the source. */
  private static String escape(String text) {
    return Wording.oneLine(text)
        .replaceAll("[\\\\`*\\[\\]|~$#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//)", "\\\\$0")
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;");
  }

  @Override
  public String toString() {
    return page.toString();
  }
}
