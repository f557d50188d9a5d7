package dev.sanityeval.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.sanityeval.cluster.ClusterMessages.Hello;
import dev.sanityeval.cluster.ClusterMessages.Reply;
import dev.sanityeval.cluster.ClusterMessages.Topic;
import dev.sanityeval.domain.run.ClusterAddress;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Finds out which workers are alive, and puts questions to each. */
final class WorkerDiscovery {
  private static final Duration FOR_THE_FIRST = Duration.ofSeconds(10);
  private static final Duration MAX_HELLO_LENGTH = Duration.ofMinutes(1);
  private static final Duration FOR_THE_REST = Duration.ofSeconds(2);
  private static final Duration BETWEEN_CALLS = Duration.ofSeconds(15);
  private static final int MAX_NAMED = 4;

  private record Question(String id, CompletableFuture<String> answer) {}

  private final TemporalConnection server;
  private final CommandContext context;
  private final String release;
  private SortedMap<String, Hello> present = new TreeMap<>();
  private Stopwatch sinceCall = Stopwatch.createStarted();

  /**
   * @throws EnvironmentException unless a worker of this release answers
   */
  WorkerDiscovery(TemporalConnection server, CommandContext context) {
    this.server = server;
    this.context = context;
    release = context.installation().build().release();
    SortedMap<String, Hello> all = call();
    List<String> others = new ArrayList<>();
    all.forEach((name, hello) -> {
      if (!isOurs(hello)) {
        others.add(name + " is sanity " + hello.release());
      }
    });
    String strangers =
        Wording.oneLine(Wording.list(others, MAX_NAMED)) + ", and this is " + release;
    if (present.isEmpty()) {
      throw others.isEmpty()
          ? nobody()
          : new EnvironmentException(
              FailureKind.NO_WORKER, strangers + ". Install the same version on every machine.");
    }
    if (!others.isEmpty()) {
      context.notices().warn(strangers + ". A worker of another version gets no trial");
    }
  }

  EnvironmentException nobody() {
    ClusterAddress clusterAddress = server.clusterAddress();
    return new EnvironmentException(
        FailureKind.NO_WORKER,
        "no worker answers on queue %s in namespace %s. Start one on each machine: sanity worker --temporal %s"
            .formatted(
                clusterAddress.queue(), clusterAddress.namespace(), clusterAddress.address()));
  }

  /** Those of this release that answered the last call, by name. */
  synchronized SortedMap<String, Hello> present() {
    return present;
  }

  /** The same, from a call of the last seconds. */
  synchronized SortedMap<String, Hello> recent() {
    if (sinceCall.elapsed().compareTo(BETWEEN_CALLS) > 0) {
      var _ = call();
    }
    return present;
  }

  private boolean isOurs(Hello hello) {
    return hello.release().equals(release);
  }

  /** A worker that has not even taken the question in time is dead; one that has is waited for. */
  private synchronized SortedMap<String, Hello> call() {
    Map<String, Question> open = send(server.workers(), Topic.HELLO, "", MAX_HELLO_LENGTH);
    SortedMap<String, Hello> all = new TreeMap<>();
    Stopwatch waited = Stopwatch.createStarted();
    Duration patience = FOR_THE_FIRST;
    boolean sifted = false;
    while (!open.isEmpty()) {
      context.processes().pause();
      if (!sifted && waited.elapsed().compareTo(patience) > 0) {
        open.values().removeIf(question -> !server.isTaken(question.id()));
        sifted = true;
      }
      boolean anyBefore = all.values().stream().anyMatch(this::isOurs);
      collect(open, Hello.class, all);
      if (!anyBefore && all.values().stream().anyMatch(this::isOurs)) {
        patience = waited.elapsed().plus(FOR_THE_REST);
      }
    }
    present = new TreeMap<>(all);
    present.values().removeIf(hello -> !isOurs(hello));
    sinceCall = Stopwatch.createStarted();
    return all;
  }

  /**
   * Asks each worker, and waits for as long as it is alive.
   *
   * @param objections takes those of all workers, with their names
   * @return the replies with no objection
   */
  List<Reply> ask(Topic topic, Record question, Problems objections) {
    Map<String, Question> open =
        send(
            present().keySet(),
            topic,
            ClusterMessages.write(question),
            Workflows.MAX_QUESTION_LENGTH);
    SortedMap<String, Reply> replies = new TreeMap<>();
    while (!open.isEmpty()) {
      context.processes().pause();
      collect(open, Reply.class, replies);
      open.keySet().retainAll(recent().keySet());
    }
    if (replies.isEmpty()) {
      throw nobody();
    }
    Map<String, List<String>> objectors = new LinkedHashMap<>();
    replies.forEach((name, reply) ->
        reply
            .objections()
            .forEach(text -> objectors.computeIfAbsent(text, _ -> new ArrayList<>()).add(name)));
    objectors.forEach((text, names) -> objections.add(Wording.list(names, MAX_NAMED), text));
    return replies.values().stream().filter(reply -> reply.objections().isEmpty()).toList();
  }

  /** Waits for no answer. */
  void tell(String worker, Topic topic, Record news) {
    var _ = send(List.of(worker), topic, ClusterMessages.write(news), Duration.ofMinutes(1));
  }

  private Map<String, Question> send(
      Collection<String> workers, Topic topic, String question, Duration life) {
    Map<String, Question> answers = new HashMap<>();
    for (String worker : workers) {
      WorkflowStub stub =
          server
              .client()
              .newUntypedWorkflowStub(
                  Workflows.QUESTION,
                  WorkflowOptions.newBuilder()
                      .setWorkflowId(Wording.nameOf(topic) + " " + UUID.randomUUID())
                      .setTaskQueue(worker)
                      .setWorkflowExecutionTimeout(life)
                      .build());
      String id = server.call(() -> stub.start(topic.name(), question)).getWorkflowId();
      answers.put(worker, new Question(id, stub.getResultAsync(String.class)));
    }
    return answers;
  }

  /** Moves the answers that have come. A question that failed counts as unanswered. */
  private static <T extends Record> void collect(
      Map<String, Question> open, Class<T> type, Map<String, T> answers) {
    for (String worker : List.copyOf(open.keySet())) {
      CompletableFuture<String> answer = requireNonNull(open.get(worker)).answer();
      if (answer.isDone()) {
        open.remove(worker);
        if (!answer.isCompletedExceptionally()) {
          answers.put(worker, ClusterMessages.read(answer.join(), type));
        }
      }
    }
  }
}
