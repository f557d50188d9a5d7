package dev.sanityeval.agent.cli;

import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.gateway.llm.ApiError.Kind;
import dev.sanityeval.gateway.server.ModelWork;
import dev.sanityeval.gateway.server.ProviderFault;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.config.EventRule;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.ChunkStream;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.LineSplitter;
import dev.sanityeval.support.process.Ticker;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Reads a CLI's typed events as they are printed. They come from inside the sandbox, so they are
 * weaker evidence than the gateway's, and decide blame only for an agent that bypasses it.
 */
final class CliEventReader extends ChunkStream {
  private static final int MAX_EVENT_LENGTH = 1 << 20;
  private static final Pattern STATUS =
      Pattern.compile("(?<![\\w.,:-])(40[0-4]|413|429|5[02]\\d)(?![\\w-]|[.,]\\d)");

  /** For an error event that has no status. The first that matches counts. */
  private static final List<Map.Entry<Pattern, Kind>> WORDINGS =
      List.of(
          wording("usage limit|hit your .{0,20}limit|quota|credit", Kind.NO_QUOTA),
          wording("rate.?limit|too many requests", Kind.RATE_LIMITED),
          wording("(log|sign)(ged|ed)? ?in|authenticat|unauthorized|api key", Kind.BAD_KEY),
          wording("overloaded|high (demand|load)|server error", Kind.SERVER_ERROR),
          wording("connect|network|fetch failed|sending request", Kind.CONNECTION_FAILED));

  private final List<EventRule> rules;
  private final OutputStream log;
  private final LineSplitter lines = new LineSplitter(MAX_EVENT_LENGTH, this::line);
  private long lastOutput = Ticker.SYSTEM.nanos();
  private boolean finished;
  private boolean answered;
  private boolean hadWholeAttempt;
  private boolean endedTurn;
  private int permanentErrors;
  private @Nullable ProviderFault fault;

  /** Copies every byte to the log, which it does not close. */
  CliEventReader(List<EventRule> rules, OutputStream log) {
    this.rules = rules;
    this.log = log;
  }

  private static Map.Entry<Pattern, Kind> wording(String regex, Kind kind) {
    return Map.entry(Pattern.compile(regex, Pattern.CASE_INSENSITIVE), kind);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    log.write(bytes, offset, length);
    lastOutput = Ticker.SYSTEM.nanos();
    if (!rules.isEmpty()) {
      lines.write(bytes, offset, length);
    }
  }

  private void line(String line) {
    Optional<JsonNode> event = line.startsWith("{") ? Json.parseObject(line) : Optional.empty();
    for (EventRule rule : rules) {
      if (event.isPresent() && matches(rule, event.get())) {
        apply(rule, event.get());
        return;
      }
    }
  }

  private static boolean matches(EventRule rule, JsonNode event) {
    return rule.when().entrySet().stream()
        .allMatch(test -> event.at(test.getKey()).asString("").equals(test.getValue()));
  }

  private void apply(EventRule rule, JsonNode event) {
    finished = rule.last();
    if (rule.means() == EventRule.Meaning.ANSWER) {
      answered = true;
      endedTurn |= rule.last();
      fault = null;
      permanentErrors = 0;
    } else if (rule.means() != EventRule.Meaning.NOTHING) {
      ApiError error =
          ApiError.ofText(rule.message().map(event::at).map(text -> text.asString("")).orElse(""));
      Matcher inText = STATUS.matcher(error.message());
      Optional<Integer> status =
          rule.status()
              .map(field -> event.at(field).asInt(0))
              .filter(code -> code >= 400)
              .or(() -> inText.results().map(found -> Integer.valueOf(found.group())).findFirst());
      Kind kind = kind(error, status);
      if (rule.means() == EventRule.Meaning.RETRY
          && status.isEmpty()
          && kind == Kind.REQUEST_REFUSED) {
        kind = Kind.CONNECTION_FAILED;
      }
      permanentErrors += kind.isProviderFault() && !kind.isRetryable() ? 1 : 0;
      String what =
          status.map(code -> "answered " + code).orElse("failed") + ": " + error.message();
      fault = new ProviderFault(kind, status, Wording.shorten(what, 300), TrialLogs.AGENT_LOG);
    }
  }

  private static Kind kind(ApiError error, Optional<Integer> status) {
    Kind kind = error.kind(status.orElse(400), Optional.empty());
    return status.isPresent() || kind != Kind.REQUEST_REFUSED
        ? kind
        : WORDINGS.stream()
            .filter(known -> known.getKey().matcher(error.message()).find())
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(kind);
  }

  /** How long the CLI has been silent after saying that it is done; zero if it has not said so. */
  synchronized Duration idleAfterEnd() {
    return finished ? Ticker.SYSTEM.since(lastOutput) : Duration.ZERO;
  }

  /** Whether it keeps retrying a permanent error. A token refresh may need one retry. */
  synchronized boolean keepsFailing() {
    return permanentErrors >= 3;
  }

  /** Whether the CLI has an event for a model's answer, so that the lack of one means something. */
  boolean reportsAnswers() {
    return rules.stream().anyMatch(rule -> rule.means() == EventRule.Meaning.ANSWER);
  }

  synchronized ModelWork work() {
    if (!answered) {
      return ModelWork.NONE;
    }
    return hadWholeAttempt || endedTurn ? ModelWork.FINISHED : ModelWork.UNDER_WAY;
  }

  /** What the CLI says went wrong with its last call. */
  synchronized Optional<ProviderFault> fault() {
    return Optional.ofNullable(fault);
  }

  /** Forgets the attempt that has ended. */
  synchronized void restart() {
    hadWholeAttempt = answered;
    finished = false;
    permanentErrors = 0;
    fault = null;
  }
}
