package dev.sanityeval.authoring.prompt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.re2j.Matcher;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.text.SourceText;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The text of one file, with one character for each byte, so that a cut leaves the rest as it is.
 *
 * @param code the same, with spaces in place of comments and quoted text
 * @param syntax null for data, and for a language that we know nothing of
 */
record SourceFile(String path, String text, String code, @Nullable Syntax syntax) {
  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");
  private static final Pattern QUOTED = Pattern.compile("(?s)[bcr#]*([\"'`/])(.*)\\1#*");

  /** A line that is not blank, without its indentation. */
  record Line(int start, int end, String text) {}

  /** A file that is missing, binary or huge reads as empty. */
  static SourceFile of(String path, FileTree tree) {
    FileData file = tree.files().get(path);
    boolean readable = file != null && !file.isLink() && file.bytes().length <= MAX_BYTES;
    String text = readable ? new String(requireNonNull(file).bytes(), ISO_8859_1) : "";
    return of(path, text.contains("\0") ? "" : text);
  }

  static SourceFile of(String path, String text) {
    Syntax syntax = Syntax.of(path).orElse(null);
    return new SourceFile(
        path,
        text,
        syntax == null ? text : SourceText.withoutLiterals(text, syntax.literals()),
        syntax);
  }

  /** For a prompt: the bytes as the characters that they stand for. */
  static String readable(String bytes) {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8).replace("\r", "");
  }

  static String asBytes(String readable) {
    return new String(readable.getBytes(UTF_8), ISO_8859_1);
  }

  static Set<String> words(String text) {
    return WORD.matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  List<Line> lines() {
    List<Line> lines = new ArrayList<>();
    for (int start = 0, end; start < text.length(); start = end + 1) {
      end = endOfLine(start);
      if (!text.substring(start, end).isBlank()) {
        lines.add(new Line(start, end, text.substring(start, end).strip()));
      }
    }
    return lines;
  }

  int endOfLine(int from) {
    int end = text.indexOf('\n', from);
    return end < 0 ? text.length() : end;
  }

  /** The lines that an earlier version has nowhere. */
  List<Line> linesAddedTo(SourceFile before) {
    Set<String> known = before.lines().stream().map(Line::text).collect(toSet());
    return lines().stream().filter(line -> !known.contains(line.text())).toList();
  }

  /** The code of these lines, without comments and quoted text. */
  String codeOf(List<Line> lines) {
    return lines.stream()
        .map(line -> code.substring(line.start(), line.end()))
        .collect(joining("\n"));
  }

  /**
   * What stands in quotes or in a regular expression, by where it starts. Docstrings are left out.
   */
  NavigableMap<Integer, String> quotedTexts() {
    NavigableMap<Integer, String> texts = new TreeMap<>();
    if (syntax == null) {
      return texts;
    }
    int part = syntax.literals().namedGroups().getOrDefault("at", 0);
    for (Matcher literal = syntax.literals().matcher(text); literal.find(); ) {
      int group = literal.start(part) < 0 ? 0 : part;
      String whole = literal.group(group);
      var quoted = QUOTED.matcher(whole);
      if (!whole.matches("(?s)(//|/\\*|#|\"\"\"|''').*") && quoted.matches()) {
        texts.put(literal.start(group), quoted.group(2));
      }
    }
    return texts;
  }

  /** Its lines that are not blank, without comments. One that instructs the compiler stays. */
  List<String> withoutComments() {
    StringBuilder kept = new StringBuilder();
    int copied = 0;
    for (Matcher literal = requireNonNull(syntax).literals().matcher(text); literal.find(); ) {
      if (literal.group().matches("(?s)(?!//go:)(//|/\\*|#).*")) {
        kept.append(text, copied, literal.start());
        copied = literal.end();
      }
    }
    return kept.append(text, copied, text.length())
        .toString()
        .lines()
        .map(String::stripTrailing)
        .filter(line -> !line.isEmpty())
        .toList();
  }

  /** The quoted texts that start on these lines. */
  List<String> quotedTextsOn(List<Line> lines) {
    NavigableMap<Integer, String> all = quotedTexts();
    return lines.stream()
        .flatMap(line -> all.subMap(line.start(), line.end()).values().stream())
        .toList();
  }

  /**
   * Where the statement that starts here ends, as Python reads it: at a line's end outside
   * brackets.
   */
  int endOfStatement(int start) {
    int at = start;
    while (at < code.length() && code.charAt(at) != '\n') {
      int close = "([{".indexOf(code.charAt(at)) < 0 ? -1 : SourceText.closingBracket(code, at + 1);
      at = Math.max(at, close) + 1;
    }
    return at;
  }

  int indentAt(int lineStart) {
    int at = lineStart;
    while (at < code.length() && (code.charAt(at) == ' ' || code.charAt(at) == '\t')) {
      at++;
    }
    return at - lineStart;
  }
}
