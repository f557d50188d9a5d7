package dev.sanityeval.agent.cli;

import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.gateway.server.ProviderFault;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.config.EventRule;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.LineSplitter;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Reads a CLI's typed events as they are printed. They come from inside the sandbox, so they are
 * weaker evidence than the gateway's, and blame by them only an agent that bypasses it.
 */
final class CliEventReader extends OutputStream {
  private static final int MAX_EVENT_LENGTH = 1 << 20;
  private static final Pattern STATUS =
      Pattern.compile("(?<![\\w.,:-])(40[0-4]|413|429|5[02]\\d)(?![\\w-]|[.,]\\d)");

  /** For an error event that has no status. The first that matches counts. */
  private static final List<Map.Entry<Pattern, ApiError.Kind>> WORDINGS =
      List.of(
          wording("usage limit|hit your .{0,20}limit|quota|credit", ApiError.Kind.NO_QUOTA),
          wording("rate.?limit|too many requests", ApiError.Kind.RATE_LIMITED),
          wording(
              "(log|sign)(ged|ed)? ?in|authenticat|unauthorized|api key", ApiError.Kind.BAD_KEY),
          wording("overloaded|high (demand|load)|server error", ApiError.Kind.SERVER_ERROR),
          wording("connect|network|fetch failed|sending request", ApiError.Kind.CONNECTION_FAILED));

  private final List<EventRule> rules;
  private final OutputStream log;
  private final LineSplitter lines = new LineSplitter(MAX_EVENT_LENGTH, this::line);
  private long lastOutput = System.nanoTime();
  private boolean finished;
  private boolean answered;
  private int lastingErrors;
  private @Nullable ProviderFault fault;

  /**
   * @param log takes every byte; it is not closed
   */
  CliEventReader(List<EventRule> rules, OutputStream log) {
    this.rules = rules;
    this.log = log;
  }

  private static Map.Entry<Pattern, ApiError.Kind> wording(String regex, ApiError.Kind kind) {
    return Map.entry(Pattern.compile(regex, Pattern.CASE_INSENSITIVE), kind);
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    log.write(bytes, offset, length);
    lastOutput = System.nanoTime();
    if (!rules.isEmpty()) {
      lines.write(bytes, offset, length);
    }
  }

  private void line(String line) {
    Optional.of(line)
        .filter(text -> text.startsWith("{"))
        .flatMap(Json::parseObject)
        .ifPresent(event ->
            rules.stream()
                .filter(rule ->
                    rule.when().entrySet().stream()
                        .allMatch(
                            test -> event.at(test.getKey()).asString("").equals(test.getValue())))
                .findFirst()
                .ifPresent(rule -> apply(rule, event)));
  }

  private void apply(EventRule rule, JsonNode event) {
    finished = rule.last();
    if (rule.means() == EventRule.Meaning.ANSWER) {
      answered = true;
      fault = null;
      lastingErrors = 0;
    } else if (rule.means() != EventRule.Meaning.NOTHING) {
      ApiError error =
          ApiError.ofText(rule.message().map(event::at).map(text -> text.asString("")).orElse(""));
      Optional<Integer> status =
          rule.status()
              .map(event::at)
              .map(code -> code.asInt(0))
              .filter(code -> code >= 400)
              .or(() ->
                  STATUS
                      .matcher(error.message())
                      .results()
                      .map(found -> Integer.valueOf(found.group()))
                      .findFirst());
      ApiError.Kind kind = kind(error, status);
      if (rule.means() == EventRule.Meaning.RETRY
          && status.isEmpty()
          && kind == ApiError.Kind.REQUEST_REFUSED) {
        kind = ApiError.Kind.CONNECTION_FAILED;
      }
      lastingErrors += kind.isProviders() && !kind.mayPass() ? 1 : 0;
      fault =
          new ProviderFault(
              kind,
              status,
              Wording.shorten(
                  status.map(code -> "answered " + code).orElse("failed") + ": " + error.message(),
                  300),
              TrialLogs.AGENT_LOG);
    }
  }

  private static ApiError.Kind kind(ApiError error, Optional<Integer> status) {
    ApiError.Kind kind = error.kind(status.orElse(400), Optional.empty());
    return status.isPresent() || kind != ApiError.Kind.REQUEST_REFUSED
        ? kind
        : WORDINGS.stream()
            .filter(known -> known.getKey().matcher(error.message()).find())
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(kind);
  }

  /** How long the CLI has been silent after saying that it is done; zero if it has not said so. */
  synchronized Duration lingering() {
    return finished ? Duration.ofNanos(System.nanoTime() - lastOutput) : Duration.ZERO;
  }

  /** Whether it keeps retrying what no retry can mend. A refresh of its token may take one. */
  synchronized boolean isHopeless() {
    return lastingErrors >= 3;
  }

  synchronized boolean answered() {
    return answered;
  }

  /** What the CLI says went wrong with its last call. */
  synchronized Optional<ProviderFault> fault() {
    return Optional.ofNullable(fault);
  }

  /** Forgets the attempt that has ended. */
  synchronized void restart() {
    finished = false;
    lastingErrors = 0;
    fault = null;
  }
}
