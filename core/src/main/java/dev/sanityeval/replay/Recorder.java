package dev.sanityeval.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.cases.Case;
import dev.sanityeval.cases.JudgeRuling;
import dev.sanityeval.model.Utterance;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.storage.Json;
import dev.sanityeval.trace.Redactor;
import dev.sanityeval.trace.TraceLine;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes a recording of a live trial.
 *
 * @param workspace where the agent found it
 */
public record Recorder(Redactor redactor, String workspace) {
  private static final Pattern TRIAL_TOKEN = Pattern.compile("sanity-trial-[0-9a-f-]{36}");

  /** Who was recorded, and when. */
  public record Label(
      String agent, @Nullable String agentVersion, @Nullable String model, Instant time) {}

  private record Strand(String opening, boolean offersTools) {}

  /**
   * The text of the file.
   *
   * @throws InputException if there is nothing to record, or too much
   */
  public String write(
      Case subject,
      Label label,
      Transcript transcript,
      List<TraceLine> calls,
      List<JudgeRuling> rulings) {
    List<Transcript.Entry> entries = transcript.entries();
    if (entries.isEmpty()) {
      throw new InputException("no model answered");
    }
    Map<Strand, List<Transcript.Entry>> strands =
        entries.stream()
            .collect(
                Collectors.groupingBy(
                    entry ->
                        new Strand(
                            Replay.tail(clean(entry.dialogue().opening())),
                            !entry.tools().isEmpty()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    Recording recording =
        new Recording(
            Json.FORMAT_VERSION,
            subject.id(),
            label.agent(),
            label.agentVersion(),
            label.model(),
            entries.getLast().api(),
            label.time().toString(),
            redactor.redact(subject.prompt()),
            subject.fixtures().hash(),
            strands.entrySet().stream()
                .map(strand -> conversation(strand.getKey(), strand.getValue()))
                .toList(),
            calls.stream().map(this::step).toList(),
            rulings);
    String text = Json.pretty(recording);
    if (transcript.isOverLimit()
        || text.getBytes(UTF_8).length > (long) Recording.MOST_MEBIBYTES << 20) {
      throw new InputException("it is over the limit of " + Recording.MOST_MEBIBYTES + " MiB");
    }
    return text;
  }

  private Recording.Conversation conversation(Strand strand, List<Transcript.Entry> entries) {
    return new Recording.Conversation(
        strand.opening(),
        entries.stream()
            .flatMap(entry -> entry.tools().stream())
            .distinct()
            .sorted()
            .map(this::clean)
            .toList(),
        entries.stream().map(this::said).toList());
  }

  private Recording.Said said(Transcript.Entry entry) {
    Utterance answer = entry.answer();
    return new Recording.Said(
        entry.dialogue().modelTurns() + 1,
        clean(answer.text()),
        answer.calls().stream()
            .map(call ->
                new Recording.Call(
                    clean(call.id()), clean(call.name()), Json.mapTexts(call.input(), this::clean)))
            .toList(),
        Recording.Used.of(answer.tokens()));
  }

  private Recording.Step step(TraceLine call) {
    return new Recording.Step(
        call.tool(),
        Json.mapTexts(call.input(), this::clean),
        Recording.Result.of(call),
        clean(requireNonNullElse(call.output(), "")));
  }

  /** Whole texts are redacted, so a secret that a stream split is found too. */
  private String clean(String text) {
    return TRIAL_TOKEN
        .matcher(redactor.redact(text))
        .replaceAll("[redacted]")
        .replace(workspace, Sandbox.WORKSPACE);
  }
}
