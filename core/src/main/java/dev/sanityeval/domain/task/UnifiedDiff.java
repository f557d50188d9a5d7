package dev.sanityeval.domain.task;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.errors.InputException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses what {@code git diff} and {@code diff -u} write. java-diff-utils is not used here, because
 * its reader keeps neither the patch's line numbers nor line endings.
 *
 * <p>File content is held as ISO-8859-1, one character for each byte, so any encoding survives.
 */
final class UnifiedDiff {
  /**
   * @param line where it starts in the patch
   * @param from null for a new file
   * @param to null for a deleted file
   * @param executable null if the mode stays
   */
  record FileChange(
      int line,
      @Nullable String from,
      @Nullable String to,
      Move move,
      @Nullable Boolean executable,
      List<Hunk> hunks) {}

  enum Move {
    NONE,
    RENAME,
    COPY
  }

  /**
   * @param index how many lines of the old file come before it
   * @param lines each with its leading space, + or -, and with its line ending if it has one
   */
  record Hunk(int line, int index, List<String> lines) {}

  private static final Pattern HUNK =
      Pattern.compile("@@ -(\\d{1,9})(?:,(\\d{1,9}))? \\+\\d+(?:,(\\d{1,9}))? @@");
  private static final Pattern GIT_KEY =
      Pattern.compile(
          "(old mode|new mode|(?:new|deleted) file mode|(?:rename|copy) (?:from|to)|index|(?:dis)?similarity index) (.*)");

  /** The time that {@code diff -N} gives an absent file, in any time zone. */
  private static final Pattern EPOCH =
      Pattern.compile("\t(1969-12-31|1970-01-01) \\d\\d:\\d\\d:00");

  private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3}|.)");
  private static final String BOM = "\u00ef\u00bb\u00bf";
  private static final String REMAKE = " Make the patch again with `git diff` or `diff -ruN`.";

  private final String name;
  private final List<String> lines;
  private final boolean crlf;
  private int next;

  /**
   * @param name what messages call the file
   */
  UnifiedDiff(String name, byte[] bytes) {
    this.name = name;
    String text = new String(bytes, ISO_8859_1).replaceFirst("^" + BOM, "");
    crlf = text.contains("\n") && !Pattern.compile("(?<!\r)\n").matcher(text).find();
    lines = List.of((crlf ? text.replace("\r\n", "\n") : text).split("\n", -1));
  }

  /** Whether the patch was saved with CRLF, so that it does not tell its files' line endings. */
  boolean savedWithCrlf() {
    return crlf;
  }

  InputException error(int line, String message) {
    return new InputException(name + ":" + line + ": " + message);
  }

  /** Text before the first file and between files is a comment. */
  List<FileChange> parse() {
    List<FileChange> changes = new ArrayList<>();
    for (next = 0; next < lines.size(); ) {
      if (at("diff --git ")) {
        changes.add(gitFile());
      } else if (atFileNames()) {
        changes.add(file(next + 1, Move.NONE, null));
      } else if (at("Only in ")) {
        throw error(next + 1, "names a file without its content." + REMAKE);
      } else if (at("Binary files ") || at("GIT binary patch")) {
        throw error(next + 1, "changes a binary file. Keep this solution as a folder.");
      } else if (at("@@ ") || (!changes.isEmpty() && lines.get(next).matches("(?s)[-+].*"))) {
        if (!lines.get(next++).matches("-- ?")) {
          throw error(next, "is not counted by the @@ line above it, or has no file." + REMAKE);
        }
      } else {
        next++;
      }
    }
    if (changes.isEmpty()) {
      throw error(1, "holds no unified diff in UTF-8." + REMAKE);
    }
    return changes;
  }

  private boolean at(String start) {
    return next < lines.size() && lines.get(next).startsWith(start);
  }

  private boolean atFileNames() {
    return at("--- ") && next + 1 < lines.size() && lines.get(next + 1).startsWith("+++ ");
  }

  private FileChange gitFile() {
    int start = next + 1;
    // Both names are the same unless a later line gives them.
    String names = lines.get(next++).substring("diff --git ".length());
    int middle = Math.max(names.lastIndexOf(" b/"), names.lastIndexOf(" \"b/"));
    middle = middle < 0 ? names.length() / 2 : middle;
    String from = path(names.substring(0, middle), "a/");
    String to = path(names.substring(middle).stripLeading(), "b/");
    Move move = Move.NONE;
    Boolean executable = null;
    Matcher key = GIT_KEY.matcher("");
    for (; next < lines.size() && key.reset(lines.get(next)).matches(); next++) {
      String value = key.group(2);
      if (value.matches("(.* )?1[26]0000") && !key.group(1).matches("(rename|copy).*")) {
        throw error(next + 1, "changes a link. Keep this solution as a folder.");
      }
      switch (key.group(1)) {
        case "new mode" -> executable = value.equals("100755");
        case "new file mode" -> {
          from = null;
          executable = value.equals("100755");
        }
        case "deleted file mode" -> to = null;
        case "rename from", "copy from" -> from = path(value, "");
        case "rename to", "copy to" -> {
          to = path(value, "");
          move = key.group(1).equals("copy to") ? Move.COPY : Move.RENAME;
        }
        default -> {}
      }
    }
    return atFileNames()
        ? file(start, move, executable)
        : new FileChange(start, from, to, move, executable, List.of());
  }

  private FileChange file(int start, Move move, @Nullable Boolean executable) {
    String from = lines.get(next++).substring(4);
    String to = lines.get(next++).substring(4);
    List<Hunk> hunks = new ArrayList<>();
    do {
      hunks.add(hunk());
    } while (at("@@ "));
    boolean added = isAbsent(from, hunks, "+");
    // diff -N gives a new file its name in the old folder too, which is the folder that is known.
    String target = added && !from.startsWith("/dev/null") ? path(from, "a/") : path(to, "b/");
    return new FileChange(
        start,
        added ? null : path(from, "a/"),
        isAbsent(to, hunks, "-") ? null : target,
        move,
        executable,
        hunks);
  }

  /** A file that exists can have the time 0 too, but then it has lines. */
  private static boolean isAbsent(String header, List<Hunk> hunks, String otherSide) {
    return header.matches("/dev/null(\t.*)?")
        || (EPOCH.matcher(header).find()
            && hunks.getFirst().lines().stream().allMatch(line -> line.startsWith(otherSide)));
  }

  private Hunk hunk() {
    int start = next + 1;
    Matcher header = HUNK.matcher(next < lines.size() ? lines.get(next++) : "");
    if (!header.lookingAt()) {
      throw error(start, "must be a line such as @@ -1,3 +1,4 @@." + REMAKE);
    }
    int before = header.group(2) == null ? 1 : Integer.parseInt(header.group(2));
    int after = header.group(3) == null ? 1 : Integer.parseInt(header.group(3));
    int index = Integer.parseInt(header.group(1)) - (before == 0 ? 0 : 1);
    List<String> body = new ArrayList<>();
    while (before > 0 || after > 0) {
      // Editors strip the space from an empty line of context.
      String line = next < lines.size() ? lines.get(next++).replaceFirst("^(?=\r?\\z)", " ") : "?";
      before -= line.startsWith("+") ? 0 : 1;
      after -= line.startsWith("-") ? 0 : 1;
      if (before < 0 || after < 0 || " +-".indexOf(line.charAt(0)) < 0) {
        throw error(start, "the hunk does not have the number of lines that it states." + REMAKE);
      }
      boolean noNewline = at("\\");
      next += noNewline ? 1 : 0;
      body.add(noNewline ? line : line + "\n");
    }
    return new Hunk(start, index, body);
  }

  /** Without the time after it, its quotes and git's prefix. */
  private static String path(String header, String prefix) {
    String path = header.replaceFirst("\t.*", "");
    if (path.matches("(?s)\".*\"")) {
      path =
          ESCAPE
              .matcher(path.substring(1, path.length() - 1))
              .replaceAll(escape ->
                  Matcher.quoteReplacement(
                      escape.group().matches("\\\\([0-7]{3}|[tn\"\\\\])")
                          ? escape.group().translateEscapes()
                          : escape.group()));
    }
    path = path.startsWith(prefix) ? path.substring(prefix.length()) : path;
    return new String(path.replaceFirst("^\\./", "").getBytes(ISO_8859_1), UTF_8);
  }
}
