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

/** Finds out which workers are alive, and sends questions to each. */
final class WorkerDiscovery {
  private static final Duration FIRST_HELLO_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration HELLO_TIMEOUT = Duration.ofMinutes(1);
  private static final Duration OTHER_HELLOS_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration REFRESH_INTERVAL = Duration.ofSeconds(15);
  private static final int MAX_NAMED = 4;

  private record Question(String id, CompletableFuture<String> answer) {}

  private final TemporalConnection server;
  private final CommandContext context;
  private final String release;
  private SortedMap<String, Hello> present = new TreeMap<>();
  private Stopwatch sinceRefresh = Stopwatch.createStarted();

  /**
   * @throws EnvironmentException unless a worker of this release answers
   */
  WorkerDiscovery(TemporalConnection server, CommandContext context) {
    this.server = server;
    this.context = context;
    release = context.installation().build().release();
    SortedMap<String, Hello> all = refresh();
    List<String> others = new ArrayList<>();
    all.forEach((name, hello) -> {
      if (!isSameRelease(hello)) {
        others.add(name + " is sanity " + hello.release());
      }
    });
    String mismatch = Wording.oneLine(Wording.list(others, MAX_NAMED)) + ", and this is " + release;
    if (present.isEmpty()) {
      throw others.isEmpty()
          ? noWorker()
          : new EnvironmentException(
              FailureKind.NO_WORKER, mismatch + ". Install the same version on every machine.");
    }
    if (!others.isEmpty()) {
      context.notices().warn(mismatch + ". A worker of another version gets no trial");
    }
  }

  EnvironmentException noWorker() {
    ClusterAddress cluster = server.cluster();
    return new EnvironmentException(
        FailureKind.NO_WORKER,
        "no worker answers on queue %s in namespace %s. Start one on each machine: sanity worker --temporal %s"
            .formatted(cluster.queue(), cluster.namespace(), cluster.address()));
  }

  /** The workers of this release that answered the last HELLO, by name. */
  synchronized SortedMap<String, Hello> present() {
    return present;
  }

  /** The same, but asks again if the last HELLO is not recent. */
  synchronized SortedMap<String, Hello> recent() {
    if (sinceRefresh.elapsed().compareTo(REFRESH_INTERVAL) > 0) {
      var _ = refresh();
    }
    return present;
  }

  Hello anyWorker() {
    return present().values().stream().findFirst().orElseThrow(this::noWorker);
  }

  private boolean isSameRelease(Hello hello) {
    return hello.release().equals(release);
  }

  /** Sends HELLO. A worker that does not pick it up in time counts as dead; others are awaited. */
  private synchronized SortedMap<String, Hello> refresh() {
    Map<String, Question> open = send(server.workers(), Topic.HELLO, "", HELLO_TIMEOUT);
    SortedMap<String, Hello> all = new TreeMap<>();
    Stopwatch waited = Stopwatch.createStarted();
    Duration timeout = FIRST_HELLO_TIMEOUT;
    boolean droppedDead = false;
    while (!open.isEmpty()) {
      context.processes().pause();
      if (!droppedDead && waited.elapsed().compareTo(timeout) > 0) {
        open.values().removeIf(question -> !server.isTaken(question.id()));
        droppedDead = true;
      }
      boolean anyBefore = all.values().stream().anyMatch(this::isSameRelease);
      collect(open, Hello.class, all);
      if (!anyBefore && all.values().stream().anyMatch(this::isSameRelease)) {
        timeout = waited.elapsed().plus(OTHER_HELLOS_TIMEOUT);
      }
    }
    present = new TreeMap<>(all);
    present.values().removeIf(hello -> !isSameRelease(hello));
    sinceRefresh = Stopwatch.createStarted();
    return all;
  }

  /**
   * Asks each worker, and waits for as long as it is alive.
   *
   * @param problems collects the problems of all workers, with their names
   * @return the replies with no problem
   */
  List<Reply> ask(Topic topic, Record question, Problems problems) {
    String text = ClusterMessages.write(question);
    Map<String, Question> open = send(present().keySet(), topic, text, Workflows.QUESTION_TIMEOUT);
    SortedMap<String, Reply> replies = new TreeMap<>();
    while (!open.isEmpty()) {
      context.processes().pause();
      collect(open, Reply.class, replies);
      open.keySet().retainAll(recent().keySet());
    }
    if (replies.isEmpty()) {
      throw noWorker();
    }
    Map<String, List<String>> workersByProblem = new LinkedHashMap<>();
    replies.forEach((name, reply) -> {
      for (String problem : reply.problems()) {
        workersByProblem.computeIfAbsent(problem, _ -> new ArrayList<>()).add(name);
      }
    });
    workersByProblem.forEach((one, names) -> problems.add(Wording.list(names, MAX_NAMED), one));
    return replies.values().stream().filter(reply -> reply.problems().isEmpty()).toList();
  }

  /** Sends a message, and does not wait for an answer. */
  void tell(String worker, Topic topic, Record message) {
    var _ = send(List.of(worker), topic, ClusterMessages.write(message), Duration.ofMinutes(1));
  }

  private Map<String, Question> send(
      Collection<String> workers, Topic topic, String question, Duration timeout) {
    Map<String, Question> answers = new HashMap<>();
    for (String worker : workers) {
      WorkflowOptions options =
          WorkflowOptions.newBuilder()
              .setWorkflowId(Wording.nameOf(topic) + " " + UUID.randomUUID())
              .setTaskQueue(worker)
              .setWorkflowExecutionTimeout(timeout)
              .build();
      WorkflowStub stub = server.client().newUntypedWorkflowStub(Workflows.QUESTION, options);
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
