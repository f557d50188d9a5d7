package dev.sanityeval.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.gateway.policy.Approvals;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.support.process.Ticker;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Asks on the terminal whether a call may run. It takes answers only from a terminal on stdin, and
 * none that was typed before the question.
 */
record ApprovalPrompt(Terminal terminal, Processes processes, Duration timeout)
    implements Approvals.Approver {
  private static final int MAX_SHOWN_LENGTH = 4000;
  static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(2);

  @Override
  public Approvals.Answer ask(Approvals.Request question, BooleanSupplier obsolete) {
    if (!terminal.isInteractive()) {
      return Approvals.Answer.NO_TERMINAL;
    }
    String rules =
        question.rules().stream()
            .map(rule -> rule.text() + " (" + rule.where() + ")")
            .collect(joining(", "));
    terminal.holdBack(true);
    try {
      InputStream in = terminal.in();
      while (in.available() > 0 && in.read() >= 0) {}
      terminal.prompt(
          "\n%s%s asks to use %s:\n%sRule: %s\n"
              .formatted(
                  question.asker(),
                  question.role() == null ? "" : ", as " + question.role() + ",",
                  Wording.oneLine(question.call().tool()),
                  shown(question.call()),
                  rules));
      while (true) {
        terminal.prompt("Allow it? [o]nce, [a]lways for this rule in this run, [n]o: ");
        Optional<String> typed = line(in, obsolete);
        if (typed.isEmpty()) {
          terminal.prompt("\nNo answer, so the call is refused.\n");
          return Approvals.Answer.SILENCE;
        }
        switch (typed.get().strip().toLowerCase(Locale.ROOT)) {
          case "o", "once", "y", "yes" -> {
            return Approvals.Answer.ONCE;
          }
          case "a", "always" -> {
            return Approvals.Answer.ALWAYS;
          }
          case "n", "no", "" -> {
            return Approvals.Answer.NO;
          }
          default -> {}
        }
      }
    } catch (IOException _) {
      return Approvals.Answer.SILENCE;
    } finally {
      terminal.holdBack(false);
    }
  }

  /** Prefixes every line with a bar, so that none can be mistaken for sanity's own output. */
  private static String shown(NormalizedToolCall call) {
    StringBuilder text = new StringBuilder();
    call.input()
        .forEachEntry((key, value) -> {
          String all = key + ": " + (value.isString() ? value.asString() : value.toString());
          String cut = Wording.shorten(all.replaceAll("\n\\s*\n", "\n"), MAX_SHOWN_LENGTH);
          cut.lines().forEach(line -> text.append("  | ").append(line).append('\n'));
          text.append(all.length() > MAX_SHOWN_LENGTH ? "  (the rest of it is not shown)\n" : "");
        });
    return text.toString();
  }

  /**
   * Polls for a line, because a blocked read would outlive a timeout and consume the next answer.
   */
  private Optional<String> line(InputStream in, BooleanSupplier obsolete) throws IOException {
    long began = Ticker.SYSTEM.nanos();
    while (in.available() == 0) {
      if (obsolete.getAsBoolean() || Ticker.SYSTEM.nanos() - began > timeout.toNanos()) {
        return Optional.empty();
      }
      processes.pause();
    }
    return Optional.of(new String(in.readNBytes(in.available()), UTF_8));
  }
}
