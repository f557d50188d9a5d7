package dev.sanityeval.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.Futures;
import dev.sanityeval.support.process.Processes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The standard streams: results on stdout, everything else on stderr. Control characters are
 * replaced in all output, so text from a task or an agent cannot control the terminal.
 */
public final class Terminal implements Notices {
  /** The colour of a word, if the terminal has colour. */
  enum Tone {
    GOOD(32),
    BAD(31),
    CAUTION(33);

    private final int code;

    Tone(int code) {
      this.code = code;
    }
  }

  private final InputStream in;
  private final PrintWriter out;
  private final PrintWriter err;
  private final BooleanSupplier colour;
  private final IntSupplier statusWidth;
  private BooleanSupplier interactive = () -> false;
  private @Nullable List<String> heldBack;
  private volatile boolean verbose;
  private List<String> status = List.of();

  /**
   * @param colour whether stdout may use colour
   * @param statusWidth the columns of the terminal on stderr, or 0 if stderr is not a terminal
   */
  public Terminal(
      InputStream in,
      PrintWriter out,
      PrintWriter err,
      BooleanSupplier colour,
      IntSupplier statusWidth) {
    this.in = in;
    this.out = out;
    this.err = err;
    this.colour = colour;
    this.statusWidth = statusWidth;
  }

  /** Says how to tell whether stdin and stderr are both a terminal. */
  void setInteractive(BooleanSupplier interactive) {
    this.interactive = interactive;
  }

  boolean isInteractive() {
    return interactive.getAsBoolean();
  }

  InputStream in() {
    return in;
  }

  /** While a question is open, other messages wait and the status is hidden. */
  synchronized void holdBack(boolean hold) {
    List<String> waiting = requireNonNullElse(heldBack, List.of());
    showStatus(List.of());
    heldBack = hold ? new ArrayList<>() : null;
    waiting.forEach(this::info);
  }

  synchronized void prompt(String text) {
    err.print(Wording.printable(text));
    err.flush();
  }

  void setVerbose(boolean verbose) {
    this.verbose = verbose;
  }

  boolean isVerbose() {
    return verbose;
  }

  /** A line of the result. */
  synchronized void print(String line) {
    out.println(Wording.printable(line));
    out.flush();
  }

  /** A line of the result, whose first word is a verdict. */
  synchronized void print(Tone tone, String word, String rest) {
    out.print(colour.getAsBoolean() ? "\033[" + tone.code + "m" + word + "\033[0m" : word);
    print(rest);
  }

  synchronized void printJson(Object value) {
    // JSON escapes the C0 controls by itself, but not the others that a terminal obeys.
    out.print(
        Pattern.compile("[\\u007F-\\u009F]")
            .matcher(Json.pretty(value))
            .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0))));
    out.flush();
  }

  /** Prints a header, and one row for each item. */
  <T> void printTable(List<String> header, List<T> items, Function<T, List<String>> row) {
    printTable(Stream.concat(Stream.of(header), items.stream().map(row)).toList());
  }

  /** Prints OK or FAIL and a headline, and below it each problem and note. */
  void printCheck(boolean ok, String headline, List<String> problems, List<String> notes) {
    String details =
        Stream.concat(problems.stream(), notes.stream().map("note: "::concat))
            .map(line -> "\n  " + line.replace("\n", "\n    "))
            .collect(joining());
    print(ok ? Tone.GOOD : Tone.BAD, ok ? "OK  " : "FAIL", " " + headline + details);
  }

  /** Prints columns, each as wide as its widest cell. */
  void printTable(List<List<String>> rows) {
    List<List<String>> cells =
        rows.stream().map(row -> row.stream().map(Wording::oneLine).toList()).toList();
    int[] widths = new int[cells.getFirst().size()];
    cells.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
    for (List<String> row : cells) {
      print(
          IntStream.range(0, widths.length)
              .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
              .collect(joining("  "))
              .stripTrailing());
    }
  }

  @Override
  public synchronized void info(String message) {
    if (heldBack != null) {
      heldBack.add(message);
      return;
    }
    List<String> shown = status;
    showStatus(List.of());
    err.println(Wording.printable(message));
    showStatus(shown);
  }

  @Override
  public void warn(String message) {
    info("warning: " + message);
  }

  @Override
  public void detail(String message) {
    if (verbose) {
      info(message);
    }
  }

  boolean isLive() {
    return statusWidth.getAsInt() > 0;
  }

  /** Replaces the lines that stay below all other output. For a live terminal only. */
  synchronized void showStatus(List<String> lines) {
    if (heldBack != null) {
      return;
    }
    StringBuilder frame =
        new StringBuilder(status.isEmpty() ? "" : "\r\033[" + status.size() + "A\033[J");
    if (!lines.isEmpty()) {
      // A line that wrapped would break the count of lines to erase.
      int width = Math.max(4, statusWidth.getAsInt() - 1);
      lines.forEach(
          line -> frame.append(Wording.shorten(Wording.printable(line), width)).append('\n'));
    }
    status = lines;
    err.print(frame);
    err.flush();
  }

  /** Asks a yes-or-no question. No answer means no. */
  boolean confirm(String question, Processes processes) throws IOException {
    err.print(question + " [y/N] ");
    err.flush();
    // A read of stdin cannot be interrupted, so another thread does it.
    var answer = new FutureTask<>(new BufferedReader(new InputStreamReader(in, UTF_8))::readLine);
    Thread.ofPlatform().name("answer").daemon().start(answer);
    while (!answer.isDone()) {
      processes.pause();
    }
    return String.valueOf(Futures.await(answer)).strip().matches("(?i)y|yes");
  }

  PrintWriter out() {
    return out;
  }

  PrintWriter err() {
    return err;
  }
}
