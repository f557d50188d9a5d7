package dev.sanityeval.agent.nativeloop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.CappedLog;
import dev.sanityeval.support.io.Redactor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Read, Write and Edit. They are commands in the sandbox like any other, so a path or a link can
 * lead only to what the sandbox has. They need only a POSIX shell and busybox's commands.
 */
record FileTools(CommandRunner runner, Redactor redactor) {
  private static final int MAX_PATH_LENGTH = 4_096;
  private static final int MAX_LINES = 2_000;
  private static final int MAX_LINE_LENGTH = 2_000;
  private static final int MAX_READ_BYTES = 256 << 10;
  private static final int MAX_EDITED_BYTES = 2 << 20;

  private static final Map<Integer, String> ERRORS =
      Map.of(
          71, "No such file or directory",
          72, "Is a directory",
          73, "Not a regular file",
          74, "Permission denied");

  private static final String NOT_SPECIAL =
      "[ -d \"$1\" ] && exit 72; [ -e \"$1\" ] && [ ! -f \"$1\" ] && exit 73\n";

  // Background processes print into the same stream. So the file is sent as marked lines, each in
  // one write, which other output cannot interrupt.
  private static final String READ =
      NOT_SPECIAL
          + """
          [ -e "$1" ] || exit 71; [ -r "$1" ] || exit 74
          rest() { if [ "$2" = 1 ]; then head -c "$3"; else tail -n "+$2" | head -c "$3"; fi; }
          lines=$(rest "$@" <"$1" | base64) || exit
          for line in $lines; do echo "$4$line"; done
          """;

  private static final String WRITE =
      NOT_SPECIAL + "[ -d \"${1%/*}/\" ] || mkdir -p \"${1%/*}\" && cat >\"$1\"";

  /** Returns numbered lines, until {@code room} characters are used. */
  String read(JsonNode arguments, int room)
      throws IOException, AttemptAbortedException, InvalidToolCallException {
    String path = arguments.path("file_path").asString();
    int first = Math.max(1, arguments.path("offset").asInt(1));
    int limit = arguments.path("limit").asInt(0);
    byte[] bytes = fetch(path, first, MAX_READ_BYTES);
    String text = redactor.redact(new String(bytes, UTF_8));
    if (text.contains("\0")) {
      throw new InvalidToolCallException(path + " is not a text file. Look at it with Bash.");
    }
    if (text.isEmpty()) {
      return first == 1 ? "(the file is empty)" : "(the file has fewer than " + first + " lines)";
    }
    List<String> lines = List.of(text.replaceFirst("\r?\n\\z", "").split("\r?\n", -1));
    boolean whole = bytes.length < MAX_READ_BYTES;
    // If the file was truncated, its last line is incomplete.
    int complete = whole ? lines.size() : Math.max(1, lines.size() - 1);
    int max = Math.min(limit > 0 ? limit : MAX_LINES, complete);
    StringBuilder shown = new StringBuilder();
    int count = 0;
    while (count < max && shown.length() < room) {
      shown.append(first + count).append('\t').append(shorten(lines.get(count))).append('\n');
      count++;
    }
    return whole && count == lines.size()
        ? shown.toString()
        : shown + "(there is more; read on with offset " + (first + count) + ")";
  }

  private static String shorten(String line) {
    String kept = Wording.shorten(line, MAX_LINE_LENGTH);
    return kept.equals(line) ? line : kept + " (the rest of this line is left out)";
  }

  String write(JsonNode arguments)
      throws IOException, AttemptAbortedException, InvalidToolCallException {
    String path = arguments.path("file_path").asString();
    String content = arguments.path("content").asString();
    run(WRITE, content, path);
    return "Wrote " + Wording.count(content.lines().count(), "line") + " to " + path + ".";
  }

  String edit(JsonNode arguments)
      throws IOException, AttemptAbortedException, InvalidToolCallException {
    String path = arguments.path("file_path").asString();
    String old = arguments.path("old_string").asString();
    String replacement = arguments.path("new_string").asString();
    if (old.isEmpty()) {
      throw new InvalidToolCallException("old_string is empty. Use Write to create a file.");
    }
    byte[] bytes = fetch(path, 1, MAX_EDITED_BYTES + 1);
    String text = new String(bytes, UTF_8);
    if (bytes.length > MAX_EDITED_BYTES
        || text.contains("\0")
        || !Arrays.equals(bytes, text.getBytes(UTF_8))) {
      throw new InvalidToolCallException(
          path + " is not UTF-8 text of at most 2 MiB. Change it with Bash.");
    }
    if (text.contains("\r\n") && !old.contains("\r") && !text.replace("\r\n", "").contains("\n")) {
      // Read does not show a line's ending.
      old = old.replace("\n", "\r\n");
      replacement = replacement.replaceAll("\r?\n", "\r\n");
    }
    long found = Pattern.compile(old, Pattern.LITERAL).matcher(text).results().count();
    if (found == 0) {
      throw new InvalidToolCallException(
          "old_string is not in " + path + ". It must match exactly, with its white space.");
    }
    if (found > 1 && !arguments.path("replace_all").asBoolean(false)) {
      throw new InvalidToolCallException(
          "old_string is in %s %d times. Give more of the text around it, or set replace_all."
              .formatted(path, found));
    }
    if (text.length() + found * (replacement.length() - old.length()) > 2L * MAX_EDITED_BYTES) {
      throw new InvalidToolCallException(
          "The edit would make " + path + " larger than 4 MiB. Change it with Bash.");
    }
    run(WRITE, text.replace(old, replacement), path);
    return "Made " + Wording.count(found, "replacement") + " in " + path + ".";
  }

  private byte[] fetch(String path, int firstLine, int maxBytes)
      throws IOException, AttemptAbortedException, InvalidToolCallException {
    String mark = Long.toHexString(ThreadLocalRandom.current().nextLong() | Long.MIN_VALUE);
    String printed = run(READ, "", path, "" + firstLine, "" + maxBytes, mark);
    Matcher lines = Pattern.compile(mark + "([\\w+/=]++)\n").matcher(printed);
    String encoded = lines.results().map(line -> line.group(1)).collect(joining());
    try {
      return Base64.getDecoder().decode(encoded);
    } catch (IllegalArgumentException _) {
      throw new InvalidToolCallException(path + " could not be read. Look at it with Bash.");
    }
  }

  private String run(String script, String input, String path, String... more)
      throws IOException, AttemptAbortedException, InvalidToolCallException {
    if (path.isEmpty() || path.length() > MAX_PATH_LENGTH) {
      throw new InvalidToolCallException(
          "file_path must have from 1 to " + MAX_PATH_LENGTH + " characters.");
    }
    List<String> arguments =
        Stream.concat(Stream.of(runner.locate(path)), Stream.of(more)).toList();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    ExitStatus exit;
    try (CappedLog capped = new CappedLog(printed, 4 * MAX_EDITED_BYTES, 1)) {
      exit = runner.run(script, arguments, input, capped);
    }
    if (!exit.succeeded()) {
      String said = Wording.shorten(redactor.redact(printed.toString(UTF_8)).strip(), 500);
      String other = said.isEmpty() ? "the command " + exit.describe() : said;
      throw new InvalidToolCallException(path + ": " + ERRORS.getOrDefault(exit.code(), other));
    }
    return printed.toString(UTF_8);
  }
}
