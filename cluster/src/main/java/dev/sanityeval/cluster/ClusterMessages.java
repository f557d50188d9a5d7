package dev.sanityeval.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.agent.AgentSelection;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.eval.plan.AgentDescriptor;
import dev.sanityeval.eval.trial.RunListener.Stage;
import dev.sanityeval.gateway.server.Budget;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.CancelledException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The messages that go through Temporal, as JSON text. Each message is small whatever the size of
 * the plan, and none holds a key, a file, or anything that an agent wrote.
 */
final class ClusterMessages {
  private static final int MAX_PROBLEMS = 20;
  private static final int MAX_PROBLEM_LENGTH = 1000;

  private ClusterMessages() {}

  /** What a coordinator asks one worker. Every release must answer HELLO in the same format. */
  enum Topic {
    HELLO,
    DESCRIBE_AGENT,
    ADMIT,
    CAP_REACHED
  }

  /** The answer to HELLO. */
  record Hello(String release, int slots, Isolation.Backend sandbox, String store) {}

  /** The question of DESCRIBE_AGENT. */
  record AgentQuery(AgentSelection selection, boolean mock) {}

  /**
   * The question of ADMIT.
   *
   * @param job its hash in the store
   */
  record JobOffer(String job) {}

  /** The question of CAP_REACHED. */
  record CapReached(String run, Budget.Spent spent) {}

  /** The answer to all but HELLO. */
  record Reply(List<String> problems, @Nullable AgentDescriptor descriptor) {
    static final Reply OK = new Reply(List.of(), null);

    static Reply to(Exception e) {
      List<String> all =
          switch (e) {
            case InputException input -> input.problems();
            case EnvironmentException machine -> List.of(machine.getMessage());
            case IOException files -> List.of(Wording.describe(files));
            case CancelledException _ -> List.of("it is stopping.");
            // Its message could hold anything, so it stays in the worker's log.
            default ->
                List.of(
                    "a bug in sanity: %s. Please report it, with the worker's log."
                        .formatted(e.getClass().getName()));
          };
      return new Reply(
          all.stream()
              .limit(MAX_PROBLEMS)
              .map(text -> Wording.shorten(text, MAX_PROBLEM_LENGTH))
              .toList(),
          null);
    }
  }

  /**
   * One trial to run.
   *
   * @param run the id of its plan
   * @param spent by the plan so far
   */
  record TrialRequest(
      String run,
      String job,
      int agentIndex,
      String task,
      String title,
      Budget.Spent spent,
      boolean unproven) {}

  /**
   * A trial's heartbeat.
   *
   * @param spent by this trial, also on workers that were lost
   * @param storeError why the worker cannot upload its result
   */
  record Heartbeat(Stage stage, Budget.Spent spent, @Nullable String storeError) {}

  /**
   * A finished trial: the hashes of its journal entry and of its folder's archive.
   *
   * @param ownRecord the number of the record in {@link StoredTries} that the entry replaces, or 0
   */
  record TrialResponse(String entry, String folder, int ownRecord) {}

  static String write(Record message) {
    return Json.compact(Json.tree(message).asObject().put("format_version", Json.FORMAT_VERSION));
  }

  static <T extends Record> T read(String text, Class<T> type) {
    return Json.read("a message of the cluster", text.getBytes(UTF_8), type);
  }
}
