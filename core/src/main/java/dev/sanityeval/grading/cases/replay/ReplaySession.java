package dev.sanityeval.grading.cases.replay;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.trace.TraceLine;
import dev.sanityeval.domain.trial.Divergence;
import dev.sanityeval.domain.trial.JudgeRuling;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.gateway.llm.AssistantMessage;
import dev.sanityeval.gateway.llm.ConversationPosition;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.llm.ScriptPlayer;
import dev.sanityeval.gateway.llm.SyntheticResponse;
import dev.sanityeval.gateway.llm.ToolCall;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.grading.cases.TraceCalls;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Plays a recording. A request is matched by its conversation and its turn, since its bytes differ
 * from run to run by dates, ids and timings.
 */
public final class ReplaySession implements MockSession {
  /** Agents put their own context first, and what was asked last. */
  private static final int OPENING_CHARS = 400;

  /** What agents add to a command's output, and is never the same twice. */
  private static final Pattern VOLATILE =
      Pattern.compile(
          "(?i)(wall[ _]time(_seconds)?|chunk[ _]id|PGID|session[ _]id)\\\\?\"?:? ?\\\\?\"?[\\w.]++");

  private record ConversationState(
      Recording.Conversation recorded, List<Recording.Response> unplayed) {}

  private final Case subject;
  private final Recording recording;
  private final String workspace;
  private final List<ConversationState> conversationStates;
  private final ScriptPlayer offTheRecord;
  private int answers;
  private int calls;
  private @Nullable Divergence divergence;

  /**
   * @param workspace where the agent finds it
   */
  public ReplaySession(Case subject, Recording recording, String workspace) {
    this.subject = subject;
    this.recording = recording;
    this.workspace = workspace;
    conversationStates =
        recording.conversations().stream()
            .map(one -> new ConversationState(one, new ArrayList<>(one.turns())))
            .toList();
    offTheRecord = new ScriptPlayer(MockScript.SILENT, workspace);
    if (!isSamePrompt(recording.prompt(), subject.prompt())) {
      leave(
          "the prompt is not the recorded one, "
              + Json.compact(Wording.shorten(recording.prompt(), 100)));
    }
  }

  /** The recorded one may have had a secret taken out. */
  private static boolean isSamePrompt(String recorded, String now) {
    int first = recorded.indexOf("[redacted]");
    return first < 0 ? recorded.equals(now) : now.startsWith(recorded.substring(0, first));
  }

  static String tail(String opening) {
    int over = opening.codePointCount(0, opening.length()) - OPENING_CHARS;
    return over <= 0 ? opening : opening.substring(opening.offsetByCodePoints(0, over));
  }

  @Override
  public List<JudgeRuling> rulings() {
    return recording.rulings();
  }

  @Override
  public synchronized SyntheticResponse answer(ModelRequest request) {
    return Optional.of(request)
        .filter(_ -> request.generates() && divergence == null)
        .flatMap(this::take)
        .map(said -> request.codec().render(utter(said), request))
        .orElseGet(() -> offTheRecord.answer(request));
  }

  private Optional<Recording.Response> take(ModelRequest request) {
    ConversationPosition position = ConversationPosition.of(request);
    int turn = position.modelTurns() + 1;
    Set<String> offered = request.offeredTools().keySet();
    List<ConversationState> nearest =
        nearest(tail(position.opening().replace(workspace, Sandbox.WORKSPACE)), !offered.isEmpty());
    for (ConversationState conversationState : nearest) {
      Optional<Recording.Response> said =
          conversationState.unplayed().stream().filter(one -> one.turn() == turn).findFirst();
      if (said.isPresent()) {
        said.get().calls().stream()
            .map(Recording.Call::name)
            .filter(name ->
                conversationState.recorded().tools().contains(name) && !offered.contains(name))
            .findFirst()
            .ifPresent(name ->
                leave(
                    "the recording calls %s, and the agent now offers only %s"
                        .formatted(name, Wording.list(offered, 12))));
        conversationState.unplayed().remove(said.get());
        return said.filter(_ -> divergence == null);
      }
    }
    if (!isAside(!offered.isEmpty())) {
      int last =
          nearest.stream()
              .flatMap(conversationState -> conversationState.recorded().turns().stream())
              .mapToInt(Recording.Response::turn)
              .max()
              .orElse(0);
      leave(
          turn == 1
              ? "the agent began a conversation that the recording lacks"
              : turn > last
                  ? "the agent asked for turn %d of a conversation that has %d"
                      .formatted(turn, last)
                  : "the agent asked for turn " + turn + " once more than it did then");
    }
    return Optional.empty();
  }

  /** The conversations that open most like this one, digits aside; of those, the closest first. */
  private List<ConversationState> nearest(String opening, boolean offersTools) {
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    UnaryOperator<String> plain = text -> text.replaceAll("\\d+", "0");
    return conversationStates.stream()
        .filter(conversationState -> conversationState.recorded().tools().isEmpty() != offersTools)
        .collect(
            Collectors.groupingBy(
                conversationState ->
                    distance.apply(
                        plain.apply(opening),
                        plain.apply(tail(conversationState.recorded().opening()))),
                TreeMap::new,
                Collectors.toList()))
        .values()
        .stream()
        .findFirst()
        .orElse(List.of())
        .stream()
        .sorted(
            Comparator.comparing(conversationState ->
                distance.apply(opening, tail(conversationState.recorded().opening()))))
        .toList();
  }

  /** A side request, such as for a title, may come or not. */
  private boolean isAside(boolean offersTools) {
    return !offersTools
        && conversationStates.stream()
            .anyMatch(conversationState -> !conversationState.recorded().tools().isEmpty());
  }

  private AssistantMessage utter(Recording.Response said) {
    calls += said.calls().size();
    return new AssistantMessage(
        ++answers,
        said.text(),
        said.calls().stream()
            .map(call ->
                new ToolCall(
                    call.id(),
                    call.name(),
                    Json.mapTexts(
                        call.input(), text -> text.replace(Sandbox.WORKSPACE, workspace))))
            .toList(),
        said.usage().tokens());
  }

  private void leave(String how) {
    divergence = at(calls + 1, how);
  }

  private static Divergence at(int step, String how) {
    return new Divergence(
        FailureKind.LEFT_RECORDING,
        step,
        "the run left the recording at step " + step + ": " + how);
  }

  @Override
  public synchronized Optional<Divergence> divergence(List<TraceLine> trace) {
    List<Recording.Step> unmatched = new ArrayList<>(recording.steps());
    // Clocks and random numbers change an output too, so only a changed fixture makes it count.
    boolean stale = !recording.fixturesHash().equals(subject.fixtures().hash());
    for (TraceLine call : trace) {
      JsonNode input =
          Json.mapTexts(call.input(), text -> text.replace(workspace, Sandbox.WORKSPACE));
      Optional<Recording.Step> recorded =
          unmatched.stream().filter(step -> step.input().equals(input)).findFirst();
      recorded.ifPresent(unmatched::remove);
      Optional<String> how = recorded.flatMap(step -> difference(step, call, stale));
      if (how.isPresent()) {
        return Optional.of(at(call.step(), TraceCalls.describe(call) + " " + how.get()));
      }
    }
    long unplayed =
        conversationStates.stream()
            .filter(conversationState -> !isAside(!conversationState.recorded().tools().isEmpty()))
            .mapToLong(conversationState -> conversationState.unplayed().size())
            .sum();
    return Optional.ofNullable(divergence)
        .or(() ->
            Optional.of(
                    at(
                        calls + 1,
                        "the agent stopped with " + Wording.count(unplayed, "turn") + " to go"))
                .filter(_ -> unplayed > 0));
  }

  private Optional<String> difference(Recording.Step then, TraceLine now, boolean comparesOutput) {
    if (then.result() != Recording.Result.of(now)) {
      String was =
          then.result() == Recording.Result.SUCCEEDED || then.result() == Recording.Result.FAILED
              ? ""
              : "was ";
      return Optional.of(
          was + Wording.nameOf(then.result()) + " then, and now " + TraceCalls.ending(now));
    }
    String before = VOLATILE.matcher(then.output()).replaceAll("");
    String after =
        VOLATILE
            .matcher(requireNonNullElse(now.output(), "").replace(workspace, Sandbox.WORKSPACE))
            .replaceAll("");
    if (!comparesOutput || before.equals(after)) {
      return Optional.empty();
    }
    int from = Math.max(0, Arrays.mismatch(before.toCharArray(), after.toCharArray()) - 20);
    return Optional.of(
        "gave %s then, and gives %s with the changed fixtures"
            .formatted(
                Json.compact(Wording.shorten(before.substring(from), 80)),
                Json.compact(Wording.shorten(after.substring(from), 80))));
  }
}
