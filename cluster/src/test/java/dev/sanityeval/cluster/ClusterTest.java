package dev.sanityeval.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.domain.run.ClusterAddress;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.Running;
import dev.sanityeval.testing.ScriptedProvider;
import io.temporal.client.WorkflowExecutionMetadata;
import io.temporal.common.WorkflowExecutionHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * A real Temporal server, and workers in JVMs of their own. The workers' project has the agents and
 * the keys; the coordinator's has only the tasks.
 */
@Tag("slow")
@Timeout(600)
class ClusterTest extends GatewayProjectTest {
  private static ClusterServers servers;
  private static ClusterServers.Started temporal;

  private final List<AutoCloseable> started = new ArrayList<>();
  private final String queue = UUID.randomUUID().toString();
  private final Semaphore answers = new Semaphore(0);
  private Project client;
  private MockServer provider;
  private String address;

  @BeforeAll
  static void startTemporal(@TempDir Path temp) throws Exception {
    servers = new ClusterServers(temp);
    temporal = servers.temporal();
  }

  @AfterAll
  static void stopTemporal() {
    temporal.close();
  }

  /** The model answers only as often as the test allows, so a trial keeps running until then. */
  @BeforeEach
  void createMachines(@TempDir Path temp) throws IOException {
    address = temporal.address();
    client = new Project(temp);
    for (String slug : List.of("add", "cheat", "wrong", "last")) {
      AddTask.write(client, slug);
    }
    MockServer.Responder model = ScriptedProvider.playing(ANSWERS);
    provider =
        new MockServer((seen, exchange) -> {
          answers.acquire();
          model.respond(seen, exchange);
        });
    started.add(provider);
    client(
        provider.url(),
        Protocol.ANTHROPIC,
        "ask -f || exit; grep -q cheat README.md && rm run.sh; grep -q wrong README.md || "
            + AddTask.SOLVE);
  }

  @AfterEach
  void stopAll() throws Exception {
    answers.release(1000);
    for (AutoCloseable one : started.reversed()) {
      one.close();
    }
  }

  private String cluster() {
    return " --temporal " + address + " --queue " + queue + " ";
  }

  private String eval(String flags) {
    return "eval --tasks-dir tasks" + cluster() + flags;
  }

  private Running start(Project machine, List<String> java, String line) throws IOException {
    Running process = machine.start(java, line);
    started.add(process);
    return process;
  }

  private Running worker(String flags) throws IOException {
    return start(
        project, Project.java(), "worker --store " + project.root + "/store" + cluster() + flags);
  }

  private static Running awaitLog(Running process, String text) throws Exception {
    process.until(() -> Files.readString(process.err()).contains(text));
    return process;
  }

  private static List<String> verdicts(JsonNode summary) {
    return summary
        .path("tasks")
        .valueStream()
        .map(task ->
            Stream.of(
                    "/id",
                    "/status",
                    "/weighted_score",
                    "/tests",
                    "/failure",
                    "/usage",
                    "/isolation")
                .map(field -> task.at(field).toString())
                .collect(joining(" ")))
        .toList();
  }

  private List<WorkflowExecutionHistory> histories(String prefix) {
    ClusterAddress clusterAddress =
        new ClusterAddress("", temporal.address(), "default", queue, false, null);
    try (TemporalConnection server =
        TemporalConnection.connect(
            clusterAddress, "test", new ProcessEnvironment(Map.of(), client.dir))) {
      return server
          .client()
          .listExecutions("")
          .map(WorkflowExecutionMetadata::getExecution)
          .filter(execution -> execution.getWorkflowId().startsWith(prefix))
          .map(execution ->
              server.client().fetchHistory(execution.getWorkflowId(), execution.getRunId()))
          .toList();
    }
  }

  @Test
  void aKilledWorkerAndAKilledCoordinatorChangeNoVerdict() throws Exception {
    ClusterServers.Started s3 = servers.s3();
    started.add(s3);
    project.env.putAll(ClusterServers.variablesFor(s3));
    client.env.putAll(ClusterServers.variablesFor(s3));
    String line = "worker --parallel 1 --store s3://trials/some/prefix" + cluster();
    Running doomed = start(project, Project.java(), line);
    Running survivor = awaitLog(start(project, Project.java(), line), "Ready");
    awaitLog(doomed, "Ready");

    Running coordinator =
        start(client, Project.java(), eval("--agent client --model m --output out --parallel 2"));
    coordinator.until(() -> provider.requests.size() == 2);
    doomed.signal("KILL");
    coordinator.signal("KILL");
    coordinator.await();
    answers.release(1000);
    // With no coordinator, the survivor finishes its trial.
    survivor.until(
        () -> Pattern.compile("PASS|VIOLATION").matcher(Files.readString(survivor.err())).find());
    assertThat(client.read("out/journal.jsonl")).isEmpty();

    assertThat(client.sanity("eval --resume out").exits(0).err())
        .contains("Reattached to shell/add", "Reattached to shell/cheat", "1 worker ready");

    // Only the killed worker's trial was paid for twice.
    assertThat(provider.requests).hasSize(5);
    assertThat(client.read("out/journal.jsonl").lines())
        .hasSize(5)
        .filteredOn(entry -> entry.contains("\"kind\":\"interrupted\""))
        .hasSize(1);
    assertThat(client.summary().at("/usage/lower_bound").asBoolean()).isTrue();
    client.sanity("verify out --regrade --tasks-dir tasks").exits(0);
    project
        .sanity("eval --agent client --model m --output out --tasks-dir " + client.dir + "/tasks")
        .exits(0);
    assertThat(verdicts(client.summary())).isEqualTo(verdicts(project.summary()));
    assertThat(client.summary().findValuesAsString("status"))
        .contains("pass", "fail", "integrity_violation");
    assertThat(FileOps.filesBelow(client.dir.resolve("out")).keySet())
        .isEqualTo(FileOps.filesBelow(project.dir.resolve("out")).keySet());
    for (String key : List.of("conditions", "governance", "plan")) {
      assertThat(client.json("out/run-config.json").path(key))
          .isEqualTo(project.json("out/run-config.json").path(key));
    }

    // Temporal warns at 10,240 events in a history, and at 256 KiB in a payload.
    assertThat(histories(""))
        .hasSizeGreaterThan(8)
        .allSatisfy(history -> {
          assertThat(history.getEvents()).hasSizeLessThan(20);
          assertThat(new String(history.getHistory().toByteArray(), UTF_8))
              .hasSizeLessThan(16_000)
              .doesNotContain(
                  ScriptedProvider.KEY, ClusterServers.S3_SECRET, AddTask.HIDDEN_MARKER);
        });

    client.env.put("AWS_SECRET_ACCESS_KEY", "wrong");
    assertThatThrownBy(() ->
            ClusterStore.at("s3://trials", new ProcessEnvironment(client.env, client.dir)).get("x"))
        .hasMessageContaining("answers 403 SignatureDoesNotMatch");
  }

  @Test
  void ctrlCCancelsTheTrialsAndAStoppedWorkerLosesNothing() throws Exception {
    Running worker = awaitLog(worker("--parallel 2"), "Ready");
    answers.release(1);
    Running coordinator =
        start(client, Project.java(), eval("--agent client --model m --output out"));
    awaitLog(coordinator, "[1/4]").until(() -> provider.requests.size() == 3);

    coordinator.signal("TERM");

    assertThat(coordinator.await().exits(130).err())
        .contains("2 at a time, on the workers of", "eval --resume out");
    worker.until(() ->
        Files.readString(worker.err()).lines().filter(line -> line.startsWith("Dropped")).count()
            >= 2);
    worker.until(() ->
        worker
            .process()
            .descendants()
            .noneMatch(process -> process.info().commandLine().orElse("").contains("bwrap")));
    assertThat(client.read("out/journal.jsonl").lines()).hasSize(3);
    assertThat(client.summary().path("tasks").findValuesAsString("kind"))
        .filteredOn("interrupted"::equals)
        .hasSize(2);

    Running resumed = start(client, Project.java(), "eval --resume out");
    resumed.until(() -> provider.requests.size() == 5);
    Running relief = awaitLog(worker("--parallel 2"), "Ready");
    worker.signal("TERM");
    worker.await().exits(0);

    // A store that goes away in mid-run is waited for.
    resumed.until(() -> provider.requests.size() == 7);
    Path store = project.root.resolve("store");
    Files.move(store, project.root.resolve("away"));
    Files.writeString(store, "in the way");
    answers.release(1000);
    awaitLog(resumed, "keeps its results");
    relief.signal("STOP");
    Files.delete(store);
    Files.move(project.root.resolve("away"), store);
    relief.signal("CONT");
    resumed.await().exits(0);
    assertThat(provider.requests).hasSize(8);
    assertThat(client.read("out/journal.jsonl").lines()).as("a try for each request").hasSize(8);
    assertThat(client.summary().path("passed").asInt()).isEqualTo(2);
    client.sanity("verify out").exits(0);
    relief.signal("TERM");
    relief.await().exits(0);
    assertThat(FileOps.children(project.root.resolve("tmp"))).isEmpty();
  }

  @Test
  void aWorkerRunsOnlyWhatItsOwnerAllowsAndWithinTheRunsRules() throws Exception {
    project.agent(
        "chatty",
        "while curl -sf $ANTHROPIC_BASE_URL/v1/messages -H \"x-api-key: $ANTHROPIC_API_KEY\" -d '{\"model\": \"m\"}'; do grep -q last README.md && exit; sleep 0.3; done",
        "provider = \"anthropic\"");
    awaitLog(worker("--parallel 2"), "Ready");
    answers.release(1000);
    client.agent("intruder", "true", "");
    assertThat(client.sanity(eval("--agent intruder")).exits(2).err())
        .contains("worker ", "unknown agent \"intruder\"");
    assertThat(client.sanity(eval("--agent client --unrestricted-network")).exits(2).err())
        .contains("does not permit --unrestricted-network");
    assertThat(client.sanity(eval("--agent client --no-sandbox")).exits(3).err())
        .contains("only one of this worker and the run has --no-sandbox");
    assertThat(client.sanity(eval("--agent client --store elsewhere")).exits(3).err())
        .contains("is not the workers'");
    assertThat(client.has("eval-results")).isFalse();
    assertThat(provider.requests).isEmpty();

    client.write(
        "script.yaml",
        "turns: [shell: rm run.sh, write: {path: add.sh, content: 'add() { echo $(($1 + $2)); }'}]");
    client.write("policy.toml", "deny = ['Bash:rm *']");
    client
        .sanity(
            eval(
                "--agent native,noop --repeat 2 --tasks add --mock script.yaml --policy policy.toml --output plan"))
        .exits(0);
    assertThat(client.read("plan/native_r2/shell-add/trace.jsonl")).contains("\"blocked\"");
    assertThat(client.json("plan/native_r2/summary.json").path("passed").asInt()).isEqualTo(1);
    assertThat(client.json("plan/noop_r1/summary.json").path("failed").asInt()).isEqualTo(1);
    client.sanity("verify plan").exits(0);

    // Each would ask for ever, and by itself stop only at the whole cap.
    assertThat(
            client
                .sanity(eval("--agent chatty --tasks add,wrong --max-requests 30 --output out"))
                .exits(3)
                .err())
        .contains("cap of 30 requests");
    assertThat(provider.requests).hasSizeBetween(30, 59);
    assertThat(client.summary().path("tasks").findValuesAsString("kind"))
        .containsExactly("run_cap", "run_cap");
    int before = provider.requests.size();
    client.sanity("eval --resume out --max-requests " + (before + 2)).exits(3);
    assertThat(client.has("out/shell-add/unscored-1/agent.log")).isTrue();
    assertThat(provider.requests).hasSizeBetween(before + 2, before + 4);
    client.sanity("verify out").exits(0);

    // One call reaches this cap, so the second trial must not start beside the first.
    provider.requests.clear();
    client.sanity(eval("--agent client --model m --max-cost 0.001 --output capped")).exits(3);
    assertThat(provider.requests).hasSize(1);
  }

  @Test
  void tlsAKeyAndTheSameVersionAreEachNeeded() throws Exception {
    assertThat(client.sanity(eval("--agent noop")).exits(3).err())
        .contains("no worker answers on queue " + queue);
    assertThat(client.sanity(eval("--agent noop --namespace other")).exits(3).err())
        .contains("Check --namespace");
    project
        .shell(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem -subj /CN=temporal.test -addext subjectAltName=DNS:temporal.test")
        .exits(0);
    Guard guard = new Guard(temporal.address(), project.dir);
    started.add(guard);
    address = guard.address();
    assertThat(client.sanity(eval("--agent noop")).exits(3).err()).contains("add --tls");
    assertThat(client.sanity(eval("--agent noop --tls")).exits(3).err())
        .contains("cannot be reached with TLS");
    for (Project machine : List.of(client, project)) {
      machine.env.put("TEMPORAL_TLS_SERVER_CA_CERT_PATH", project.dir + "/cert.pem");
      machine.env.put("TEMPORAL_TLS_CLIENT_CERT_PATH", project.dir + "/cert.pem");
      machine.env.put("TEMPORAL_TLS_CLIENT_KEY_PATH", project.dir + "/key.pem");
      machine.env.put("TEMPORAL_TLS_SERVER_NAME", "temporal.test");
      machine.env.put("TEMPORAL_API_KEY", Guard.KEY);
    }
    client.env.put("TEMPORAL_API_KEY", "wrong");
    assertThat(client.sanity(eval("--agent noop")).exits(3).err())
        .contains("refuses this client", "TEMPORAL_API_KEY");
    client.env.put("TEMPORAL_API_KEY", Guard.KEY);

    project.write("old/sanity/build.properties", "version=0.0.1\ncommit=abc\n");
    List<String> old = Project.java();
    old.set(old.indexOf("-cp") + 1, project.dir + "/old:" + System.getProperty("java.class.path"));
    Running stranger = awaitLog(start(project, old, "worker --store store" + cluster()), "Ready");
    assertThat(client.sanity(eval("--agent noop")).exits(3).err())
        .contains("is sanity 0.0.1 (abc), and this is");

    awaitLog(worker(""), "Ready");
    assertThat(client.sanity(eval("--agent reference --output out")).exits(0).err())
        .contains("gets no trial");
    assertThat(client.summary().path("passed").asInt()).isEqualTo(4);
    assertThat(Files.readString(stranger.err())).doesNotContain("Starting");
    assertThat(client.filesWith("out", Guard.KEY)).isEmpty();

    guard.close();
    assertThat(client.sanity("eval --resume out").exits(3).err()).contains("cannot be reached");
    client.sanity("eval --resume out --local").exits(0);
  }
}
