package dev.sanityeval.gateway.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.policy.PathContext;
import dev.sanityeval.gateway.policy.PolicyEnforcer;
import dev.sanityeval.gateway.trace.BehaviourDetector;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.io.Redactor;
import dev.sanityeval.support.process.CancelledException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** One trial's only way out: to its model, and by proxy to the hosts that it is allowed. */
public final class TrialEndpoint implements AutoCloseable {
  private final Gateway gateway;
  private final Path socket;
  private final EndpointConfig endpointConfig;
  private final ModelCallExecutor.TrialMeters meters;
  private final HttpClients.Line line;
  private final EgressProxy egress;
  private final String token = "sanity-trial-" + UUID.randomUUID();
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile int ownPort;
  private volatile Optional<ToolCallInterceptor> interceptor = Optional.empty();
  private volatile @Nullable RequestFilter filter;

  TrialEndpoint(
      Gateway gateway,
      Path socket,
      EndpointConfig endpointConfig,
      ModelCallExecutor.TrialMeters meters,
      HttpClients.Line line) {
    this.gateway = gateway;
    this.socket = socket;
    this.endpointConfig = endpointConfig;
    this.meters = meters;
    this.line = line;
    egress = new EgressProxy(endpointConfig.hosts(), line, meters.log());
  }

  public Path socket() {
    return socket;
  }

  public String token() {
    return token;
  }

  public ProviderWaitTimer waitTimer() {
    return meters.waitTimer();
  }

  /** Has each tool call decided before the agent gets it. This comes before {@link #open}. */
  public void guard(PolicyEnforcer enforcer, PathContext pathContext, Redactor redactor) {
    interceptor =
        enforcer.isOpen()
            ? Optional.empty()
            : Optional.of(new ToolCallInterceptor(enforcer, pathContext, meters.trace(), redactor));
  }

  /**
   * Starts to serve.
   *
   * @param address how the agent reaches this door
   */
  public void open(URI address, BehaviourDetector behaviourDetector) {
    ownPort = address.getPort();
    meters.trace().watchFor(behaviourDetector);

    connect(behaviourDetector.ownFolders().getFirst());
  }

  void connect(String workspace) {
    endpointConfig
        .upstream()
        .ifPresent(upstream -> {
          ResponseSource source = gateway.source(upstream, line, workspace, ended);
          filter =
              new RequestFilter(
                  endpointConfig,
                  token,
                  new ModelCallExecutor(
                      source,
                      meters,
                      interceptor.isPresent() ? gateway.untraced() : meters.trace(),
                      gateway.clock(),
                      ended),
                  meters,
                  interceptor);
        });
  }

  void serve(Request request, Response response, Callback callback) {
    HttpURI target = request.getHttpURI();
    String host = requireNonNullElse(target.getHost(), "");
    int port =
        target.getPort() > 0 ? target.getPort() : "https".equals(target.getScheme()) ? 443 : 80;
    boolean own = port == ownPort && Proxies.isLoopback(host);
    RequestFilter toModel = filter;
    try {
      if (own || egress.admits(host, port, response)) {
        if (request.getMethod().equals("CONNECT")) {
          gateway.tunnels().open(request, response, callback, own ? socket : null);
          return;
        } else if (!own) {
          egress.forward(request, response);
        } else if (toModel != null) {
          toModel.serve(request, response);
        } else {
          EgressProxy.answer(response, 404, "This agent has no provider.");
        }
      }
      callback.succeeded();
    } catch (IOException | InterruptedException e) {
      // Failing the response breaks the connection, so a cut stream does not look complete.
      callback.failed(e);
    }
  }

  void serve(ModelRequest request, Caller caller) throws IOException, InterruptedException {
    requireNonNull(filter).serve(request, caller);
  }

  /** Whether the agent can get no further: it has met a cap, or its provider keeps failing. */
  public boolean isBlocked() {
    return cutoff().isPresent() || meters.health().isHopeless();
  }

  /** Whether the provider failed the last call, so that another attempt would be wasted. */
  public boolean isProviderFailing() {
    return meters.health().fault().filter(fault -> fault.kind().isProviders()).isPresent();
  }

  /** Says, before the door is closed, that the agent's time ran out. */
  public void timedOut() {
    meters.health().timedOut();
  }

  /** Since the last call to a model ended; zero while one is open. */
  public Duration idle() {
    return meters.health().idle();
  }

  private Optional<Cutoff> cutoff() {
    return Optional.ofNullable(filter).flatMap(RequestFilter::cutoff);
  }

  /**
   * Final once the door is closed.
   *
   * @param credited what the agent's clock was put back by
   */
  public GatewayReport gatewayReport(Duration credited) {
    boolean metered = endpointConfig.upstream().isPresent();
    return new GatewayReport(
        metered ? meters.ledger().usageReport(credited) : null,
        metered ? meters.trace().behaviour() : null,
        meters.health().answered(),
        meters.health().fault(),
        cutoff(),
        Optional.ofNullable(filter).flatMap(RequestFilter::refusal),
        egress.hosts());
  }

  /** Ends the calls still open, and waits until the books have them. */
  @Override
  public void close() throws IOException {
    ended.countDown();
    line.close();
    gateway.shut(socket);
    try (GatewayLog _ = meters.log();
        TraceWriter _ = meters.trace()) {
      RequestFilter open = filter;
      if (open != null) {
        open.drain();
      }
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    }
  }
}
