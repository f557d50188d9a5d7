package dev.sanityeval.domain.task;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Applies what {@code git diff} or {@code diff -u} wrote to the files of {@code solution/}.
 * java-diff-utils is not used, because its reader drops the patch's line numbers and line endings.
 *
 * <p>File content is held as ISO-8859-1, one character for each byte, so any encoding survives.
 */
final class WrongSolutionPatch {
  private static final Pattern HUNK =
      Pattern.compile("@@ -(\\d{1,9})(?:,(\\d{1,9}))? \\+\\d+(?:,(\\d{1,9}))? @@");
  private static final Pattern GIT_KEY =
      Pattern.compile(
          "(old mode|new mode|(?:new|deleted) file mode|rename (?:from|to)|index|(?:dis)?similarity index) (.*)");
  private static final Pattern NAMES =
      Pattern.compile("(?md)^(rename to .*\nindex .*\n)?--- (.*)\n\\+\\+\\+ (.*)");
  private static final Pattern ROOT = Pattern.compile("(?:|.*?/)(?:solution|wrong/[^/]+)/");
  private static final Pattern ESCAPE = Pattern.compile("\\\\([0-3][0-7]{2}|[tn\"\\\\])");

  /** The time that {@code diff -N} gives an absent file, in any time zone. */
  private static final String EPOCH = "(?s).*\t(1969-12-31|1970-01-01) \\d\\d:\\d\\d:00.*";

  private static final String MALFORMED = " Make the patch again with `git diff` or `diff -ruN`.";
  private static final String STALE =
      " Make the patch again from solution/ as it is, or delete it.";

  private record NewFile(int line, String path, FileData data) {}

  private final String shown;
  private final FileTree reference;
  private final List<String> lines;
  private final List<MatchResult> headers;

  /** Whether the patch was saved with CRLF, so that it does not tell its files' line endings. */
  private final boolean crlf;

  private final Set<String> removed = new HashSet<>();
  private final List<NewFile> added = new ArrayList<>();
  private int next;

  WrongSolutionPatch(String shown, FileData patch, FileTree reference) {
    this.shown = shown;
    this.reference = reference;
    String text = new String(patch.bytes(), ISO_8859_1).replaceFirst("^\\xef\\xbb\\xbf", ""); // BOM
    crlf = !Pattern.compile("(?<!\r)\n").matcher(text).find();
    text = crlf ? text.replace("\r\n", "\n") : text;
    lines = List.of(text.split("\n", -1));
    headers = NAMES.matcher(text).results().toList();
  }

  /**
   * Returns the patched files. Text before and between the files of a patch is a comment.
   *
   * @throws InputException if the patch is malformed or does not apply
   */
  FileTree apply() {
    while (next < lines.size()) {
      if (at("diff --git ") || atFileNames()) {
        applyFile();
        continue;
      }
      String line = lines.get(next++);
      boolean changesLine = !(added.isEmpty() && removed.isEmpty()) && line.matches("(?s)[-+].*");
      if (line.startsWith("Only in ")) {
        throw error(next, "names a file without its content." + MALFORMED);
      } else if (line.matches("(?s)(Binary files |GIT binary patch).*")) {
        throw error(next, "changes a binary file. Keep this solution as a folder.");
      } else if (line.startsWith("copy from ")) {
        throw error(next, "copies a file. Make the patch again with `git diff --no-renames`.");
      } else if (line.startsWith("@@ ") || (changesLine && !line.matches("-- ?"))) {
        throw error(next, "is not counted by the @@ line above it, or has no file." + MALFORMED);
      }
    }
    if (added.isEmpty() && removed.isEmpty()) {
      throw error(1, "holds no unified diff in UTF-8." + MALFORMED);
    }
    FileTree result = reference.without(removed::contains);
    for (NewFile file : added) {
      if (result.clashesWith(file.path())) {
        throw error(file.line(), "adds " + file.path() + ", where a file is already." + STALE);
      }
      result = result.with(FileTree.of(Map.of(file.path(), file.data())));
    }
    return result;
  }

  private boolean at(String start) {
    return next < lines.size() && lines.get(next).startsWith(start);
  }

  private boolean atFileNames() {
    return at("--- ") && next + 1 < lines.size() && lines.get(next + 1).startsWith("+++ ");
  }

  private void applyFile() {
    int start = next + 1;
    Map<String, String> git = at("diff --git ") ? gitHeader() : Map.of();
    if (at("Binary files ") || at("GIT binary patch") || at("copy from ")) {
      return; // The caller reports these.
    }
    String from = git.getOrDefault("a", "");
    boolean isNew = git.containsKey("new file mode");
    boolean isDeleted = git.containsKey("deleted file mode");
    boolean hasHunks = atFileNames();
    if (hasHunks) {
      from = lines.get(next++).substring(4);
      String to = lines.get(next++).substring(4);
      // A file that exists can have the time 0 too, but then it has lines.
      isNew = from.startsWith("/dev/null") || (from.matches(EPOCH) && at("@@ -0,0 "));
      boolean emptied = at("@@ ") && lines.get(next).contains(" +0,0 @@");
      isDeleted = to.startsWith("/dev/null") || (to.matches(EPOCH) && emptied);
      from = from.startsWith("/dev/null") ? name(to, "b/") : name(from, "a/");
    }
    String path =
        pathOf(git.containsKey("rename from") ? name(git.get("rename from"), "") : from, start);
    FileData old = isNew ? FileData.of("") : reference.files().get(path);
    if (old == null || old.isLink()) {
      throw error(start, "changes " + path + ", which is not a file in solution/." + STALE);
    }
    if (!isNew && !removed.add(path)) {
      throw error(start, "changes a file for the second time." + STALE);
    }
    byte[] bytes = hasHunks ? applyHunks(new String(old.bytes(), ISO_8859_1)) : old.bytes();
    if (!isDeleted) {
      String mode = git.getOrDefault("new mode", git.getOrDefault("new file mode", ""));
      boolean executable = mode.isEmpty() ? old.executable() : mode.equals("100755");
      String to =
          git.containsKey("rename to") ? pathOf(name(git.get("rename to"), ""), start) : path;
      added.add(new NewFile(start, to, new FileData(bytes, executable)));
    } else if (bytes.length > 0) {
      throw error(start, "deletes a file that has more lines." + STALE);
    }
  }

  /** The values of git's extended header by their keys, and the old name under {@code a}. */
  private Map<String, String> gitHeader() {
    String names = lines.get(next++).substring("diff --git ".length());
    int middle = Math.max(names.lastIndexOf(" b/"), names.lastIndexOf(" \"b/"));
    Map<String, String> values = new HashMap<>();
    values.put("a", name(names.substring(0, middle < 0 ? names.length() / 2 : middle), "a/"));
    Matcher key = GIT_KEY.matcher("");
    for (; next < lines.size() && key.reset(lines.get(next)).matches(); next++) {
      if (key.group(2).matches("(.* )?1[26]0000") && !key.group(1).startsWith("rename")) {
        throw error(next + 1, "changes a link. Keep this solution as a folder.");
      }
      values.put(key.group(1), key.group(2));
    }
    return values;
  }

  /** Each hunk goes to the match nearest to its line, so the reference may change elsewhere. */
  private byte[] applyHunks(String text) {
    List<String> old = text.isEmpty() ? List.of() : List.of(text.split("(?<=\n)"));
    List<String> plain = old.stream().map(line -> line.replace("\r\n", "\n")).toList();
    String ending = crlf && text.contains("\r\n") ? "\r\n" : "\n";
    StringBuilder result = new StringBuilder();
    int done = 0;
    int offset = 0;
    do {
      int start = next + 1;
      List<String> hunk = new ArrayList<>();
      int stated = readHunk(hunk);
      int found = find(hunk, plain, done, stated + offset, start);
      offset = found - stated;
      old.subList(done, found).forEach(result::append);
      done = found;
      for (String line : hunk) {
        switch (line.charAt(0)) {
          case '+' -> result.append(line.substring(1).replace("\n", ending));
          case '-' -> done++;
          default -> result.append(old.get(done++));
        }
      }
    } while (at("@@ "));
    old.subList(done, old.size()).forEach(result::append);
    return result.toString().getBytes(ISO_8859_1);
  }

  /** Adds a hunk's lines to the body, and returns how many lines of the old file precede it. */
  private int readHunk(List<String> body) {
    int start = next + 1;
    Matcher header = HUNK.matcher(next < lines.size() ? lines.get(next++) : "");
    if (!header.lookingAt()) {
      throw error(start, "must be a line such as @@ -1,3 +1,4 @@." + MALFORMED);
    }
    int before = header.group(2) == null ? 1 : Integer.parseInt(header.group(2));
    int after = header.group(3) == null ? 1 : Integer.parseInt(header.group(3));
    int index = Integer.parseInt(header.group(1)) - (before == 0 ? 0 : 1);
    while (before > 0 || after > 0) {
      // Editors strip the space from an empty line of context.
      String line = next < lines.size() ? lines.get(next++).replaceFirst("^(?=\r?\\z)", " ") : "?";
      before -= line.startsWith("+") ? 0 : 1;
      after -= line.startsWith("-") ? 0 : 1;
      if (before < 0 || after < 0 || " +-".indexOf(line.charAt(0)) < 0) {
        throw error(
            start, "the hunk does not have the number of lines that it states." + MALFORMED);
      }
      boolean noNewline = at("\\");
      next += noNewline ? 1 : 0;
      body.add(noNewline ? line : line + "\n");
    }
    return index;
  }

  private int find(List<String> hunk, List<String> old, int first, int stated, int patchLine) {
    List<String> wanted =
        hunk.stream()
            .filter(line -> !line.startsWith("+"))
            .map(line -> line.substring(1).replace("\r\n", "\n"))
            .toList();
    return IntStream.rangeClosed(first, old.size() - wanted.size())
        .filter(start -> !wanted.isEmpty() || start == stated)
        .filter(start -> old.subList(start, start + wanted.size()).equals(wanted))
        .boxed()
        .min(Comparator.comparingInt(start -> Math.abs(start - stated)))
        .orElseThrow(
            () -> error(patchLine, "the hunk does not match the file in solution/." + STALE));
  }

  /** A file's name without the time after it, its quotes and git's prefix. */
  private static String name(String header, String prefix) {
    String name = header.replaceFirst("\t.*", "");
    if (name.matches("(?s)\".*\"")) {
      Matcher escapes = ESCAPE.matcher(name.substring(1, name.length() - 1));
      name = escapes.replaceAll(one -> Matcher.quoteReplacement(one.group().translateEscapes()));
    }
    name = name.replaceFirst("^(" + prefix + ")?(\\./)?", "");
    return new String(name.getBytes(ISO_8859_1), UTF_8);
  }

  /** A name in the patch, as a path below {@code solution/}. */
  private String pathOf(String name, int line) {
    String root = rootOf(name).orElse("");
    boolean outside = false;
    for (MatchResult header : rootOf(name).isEmpty() ? headers : List.<MatchResult>of()) {
      // Git names a new file after the edited copy of solution/, whose name other files show.
      String from = name(header.group(2), "a/");
      String to = name(header.group(3), "b/");
      String rest = from.substring(rootOf(from).orElse("").length());
      String copy = to.substring(0, Math.max(0, to.length() - rest.length()));
      if (header.group(1) == null && to.endsWith("/" + rest) && name.startsWith(copy)) {
        root = copy;
      }
      outside |= !rest.equals(from);
    }
    String path = name.substring(root.length());
    if ((outside && root.isEmpty())
        || !FileOps.isPlain(path)
        || Stream.of(path.split("/", -1)).anyMatch(part -> part.matches("\\.{0,2}|\\.git"))) {
      String problem = " is outside solution/. A patch can only name files below that folder.";
      throw error(line, Wording.printable(name) + problem);
    }
    return path;
  }

  /** The prefix to strip, if the name shows it: nothing, solution/ or wrong/NAME/. */
  private Optional<String> rootOf(String name) {
    Matcher root = ROOT.matcher(name);
    if (reference.has(name) || !root.lookingAt()) {
      return reference.has(name) ? Optional.of("") : Optional.empty();
    }
    return Optional.of(reference.hasBelow(name.substring(0, root.end() - 1)) ? "" : root.group());
  }

  private InputException error(int line, String message) {
    return new InputException(shown + ":" + line, message);
  }
}
