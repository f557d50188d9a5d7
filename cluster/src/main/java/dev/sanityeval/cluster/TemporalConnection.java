package dev.sanityeval.cluster;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import dev.sanityeval.domain.run.ClusterAddress;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Installation;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.enums.v1.TaskQueueType;
import io.temporal.api.taskqueue.v1.PollerInfo;
import io.temporal.api.taskqueue.v1.TaskQueue;
import io.temporal.api.workflow.v1.PendingActivityInfo;
import io.temporal.api.workflowservice.v1.DescribeTaskQueueRequest;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionRequest;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionResponse;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.serviceclient.RpcRetryOptions;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** A connection to a Temporal server, set up by the variables that Temporal's own tools read. */
record TemporalConnection(ClusterAddress cluster, WorkflowServiceStubs stubs, WorkflowClient client)
    implements AutoCloseable {
  static final String CLIENT_KEY = "TEMPORAL_TLS_CLIENT_KEY_PATH";
  private static final String CLIENT_CERTIFICATE = "TEMPORAL_TLS_CLIENT_CERT_PATH";
  private static final String CA_CERTIFICATE = "TEMPORAL_TLS_SERVER_CA_CERT_PATH";
  private static final Duration RPC_TIMEOUT = Duration.ofSeconds(20);

  // gRPC would log to stderr. A logger keeps its level only while someone holds it.
  private static final Logger GRPC_LOG = Logger.getLogger("io.grpc");

  /**
   * @param role the first word of this process's name on the server
   * @throws EnvironmentException if it does not answer, or refuses
   */
  static TemporalConnection connect(
      ClusterAddress cluster, String role, ProcessEnvironment environment) {
    GRPC_LOG.setLevel(Level.OFF);
    WorkflowServiceStubsOptions.Builder options =
        WorkflowServiceStubsOptions.newBuilder()
            .setTarget("dns:///" + cluster.address())
            .setEnableHttps(cluster.tls())
            .setRpcRetryOptions(
                RpcRetryOptions.newBuilder()
                    .setExpiration(RPC_TIMEOUT)
                    .setMaximumInterval(Duration.ofSeconds(2))
                    .validateBuildWithDefaults());
    if (cluster.tls()) {
      options.setSslContext(tls(environment));
      environment
          .get("TEMPORAL_TLS_SERVER_NAME")
          .ifPresent(
              name -> options.setChannelInitializer(channel -> channel.overrideAuthority(name)));
    }
    Optional<String> key = environment.get("TEMPORAL_API_KEY").map(String::strip);
    if (key.isPresent()) {
      if (!key.get().matches("\\p{Graph}+")) {
        throw new InputException(
            "TEMPORAL_API_KEY: holds a character that no key has. Copy it again.");
      }
      options.addApiKey(key::get);
    }
    // The suffix tells apart containers that share a host's name and a process id.
    String suffix = UUID.randomUUID().toString().substring(0, 6);
    String identity = role + " " + ManagementFactory.getRuntimeMXBean().getName() + "/" + suffix;
    WorkflowServiceStubs stubs = WorkflowServiceStubs.newServiceStubs(options.build());
    var named =
        WorkflowClientOptions.newBuilder().setNamespace(cluster.namespace()).setIdentity(identity);
    var server =
        new TemporalConnection(cluster, stubs, WorkflowClient.newInstance(stubs, named.build()));
    try {
      var _ = server.workers();
      return server;
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  private static SslContext tls(ProcessEnvironment environment) {
    Function<String, Optional<File>> file =
        variable -> environment.get(variable).map(path -> environment.path(path).toFile());
    Optional<File> certificate = file.apply(CLIENT_CERTIFICATE);
    Optional<File> key = file.apply(CLIENT_KEY);
    if (certificate.isPresent() != key.isPresent()) {
      throw new InputException(
          CLIENT_CERTIFICATE + " and " + CLIENT_KEY + " go together. Set both.");
    }
    try {
      SslContextBuilder context = GrpcSslContexts.forClient();
      file.apply(CA_CERTIFICATE).ifPresent(context::trustManager);
      certificate.ifPresent(chain -> context.keyManager(chain, key.orElseThrow()));
      return context.build();
    } catch (IOException | IllegalArgumentException e) {
      throw new InputException(
          "TEMPORAL_TLS_*_PATH: %s. Name PEM files, with the key as unencrypted PKCS #8."
              .formatted(e.getMessage()));
    }
  }

  String identity() {
    return client.getOptions().getIdentity();
  }

  /** The queue for trials, which only workers of this release poll. */
  String trialQueue(Installation installation) {
    return cluster.queue() + " " + installation.build().release();
  }

  /** The names of the workers on the queue. One that has died stays listed for minutes. */
  List<String> workers() {
    DescribeTaskQueueRequest request =
        DescribeTaskQueueRequest.newBuilder()
            .setNamespace(cluster.namespace())
            .setTaskQueue(TaskQueue.newBuilder().setName(cluster.queue()))
            .setTaskQueueType(TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW)
            .build();
    return call(() -> rpc().describeTaskQueue(request)).getPollersList().stream()
        .map(PollerInfo::getIdentity)
        .distinct()
        .sorted()
        .toList();
  }

  /** A workflow's activity, while it has one. Waits through a short outage of the server. */
  Optional<PendingActivityInfo> activityOf(String workflow) {
    return describe(workflow).getPendingActivitiesList().stream().findFirst();
  }

  /** Whether a worker has begun on a workflow, whose first two events are the server's own. */
  boolean isTaken(String workflow) {
    return describe(workflow).getWorkflowExecutionInfo().getHistoryLength() > 2;
  }

  private DescribeWorkflowExecutionResponse describe(String workflow) {
    DescribeWorkflowExecutionRequest request =
        DescribeWorkflowExecutionRequest.newBuilder()
            .setNamespace(cluster.namespace())
            .setExecution(WorkflowExecution.newBuilder().setWorkflowId(workflow))
            .build();
    return call(() -> rpc().withWaitForReady().describeWorkflowExecution(request));
  }

  private WorkflowServiceGrpc.WorkflowServiceBlockingStub rpc() {
    return stubs.blockingStub().withDeadlineAfter(RPC_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }

  /** Runs a request, and turns a connection failure into a readable error. */
  <T> T call(Supplier<T> request) {
    try {
      return request.get();
    } catch (RuntimeException e) {
      throw explain(e);
    }
  }

  /** The same exception, unless the connection caused it. */
  RuntimeException explain(RuntimeException e) {
    if (e instanceof WorkflowExecutionAlreadyStarted
        || Throwables.getCausalChain(e).stream()
            .noneMatch(StatusRuntimeException.class::isInstance)) {
      return e;
    }
    String what =
        switch (Status.fromThrowable(e).getCode()) {
          case UNAUTHENTICATED, PERMISSION_DENIED ->
              "refuses this client (%s). Check TEMPORAL_API_KEY and --namespace.";
          case NOT_FOUND -> "says: %s Check --namespace.";
          case RESOURCE_EXHAUSTED -> "is overloaded (%s). Try again, with a lower --parallel.";
          default ->
              cluster.tls()
                  ? "cannot be reached with TLS (%s). Check the address and "
                      + CA_CERTIFICATE
                      + ", and that it runs with TLS."
                  : "cannot be reached (%s). Check the address and that it runs; add --tls if it has TLS.";
        };
    return new EnvironmentException(
        FailureKind.SERVER_FAILED,
        "the Temporal server at " + cluster.address() + " " + what.formatted(rootMessage(e)));
  }

  static String rootMessage(Throwable e) {
    return Wording.shorten(
        Wording.oneLine(requireNonNullElse(Throwables.getRootCause(e).getMessage(), "no answer")),
        200);
  }

  @Override
  public void close() {
    stubs.shutdownNow();
  }
}
