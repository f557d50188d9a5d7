package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.MockModel;
import dev.sanityeval.gateway.llm.MockScript;
import dev.sanityeval.gateway.llm.PriceList;
import dev.sanityeval.gateway.llm.ScriptPlayer;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.io.Redactor;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.unixdomain.server.UnixDomainServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** One server for a run, with a socket and a token of its own for each trial. */
public final class Gateway implements AutoCloseable {
  /** Longer than any provider may be silent. */
  static final Duration MAX_IDLE_LENGTH = Duration.ofMinutes(70);

  private record Open(TrialEndpoint endpoint, UnixDomainServerConnector connector) {}

  private final Server server;
  private final TempFolders sockets;
  private final HttpClients httpClients;
  private final ConnectTunnels tunnels;
  private final PriceList prices;
  private final Clock clock;
  private final Map<String, Open> endpoints = new ConcurrentHashMap<>();
  private final Set<URI> answering = ConcurrentHashMap.newKeySet();

  public Gateway(ProcessEnvironment environment, PriceList prices, Clock clock) throws IOException {
    this.prices = prices;
    this.clock = clock;
    httpClients = new HttpClients(environment);
    tunnels = new ConnectTunnels(new Proxies(environment));
    // Not under TMPDIR, which may be long: a socket's path has at most 106 bytes.
    sockets = TempFolders.in(Path.of("/tmp"));
    QueuedThreadPool threads = new QueuedThreadPool(16_384, 2);
    threads.setName("gateway");
    threads.setDaemon(true);
    threads.setStopTimeout(0);
    server = new Server(threads);
    tunnels.setServer(server);
    Map<String, Open> open = endpoints;
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback callback) {
            Open found = open.get(request.getConnectionMetaData().getConnector().getName());
            if (found != null) {
              found.endpoint().serve(request, response, callback);
            }
            return found != null;
          }
        });
    server.addBean(tunnels);
    LifeCycle.start(server);
  }

  /**
   * @param run what all trials together may spend
   */
  public TrialEndpoint open(EndpointConfig endpointConfig, Budget run, TrialLogs logs)
      throws IOException {
    Path socket = sockets.fresh("door");
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    http.setRequestHeaderSize(16 << 10);
    UnixDomainServerConnector connector =
        new UnixDomainServerConnector(server, 0, 1, new HttpConnectionFactory(http));
    connector.setName(socket.toString());
    connector.setUnixDomainPath(socket);
    connector.setIdleTimeout(MAX_IDLE_LENGTH.toMillis());
    connector.setAcceptQueueSize(128);
    TrialEndpoint endpoint =
        endpoint(
            socket,
            endpointConfig,
            run,
            logs,
            endpointConfig.upstream().isPresent() ? logs.trace() : untraced());
    endpoints.put(socket.toString(), new Open(endpoint, connector));
    LifeCycle.start(connector);
    return endpoint;
  }

  /** A door that nothing listens at, for calls that the harness makes and traces itself. */
  TrialEndpoint openForHarness(EndpointConfig endpointConfig, Budget run, TrialLogs logs) {
    return endpoint(sockets.fresh("door"), endpointConfig, run, logs, untraced());
  }

  private TrialEndpoint endpoint(
      Path socket, EndpointConfig endpointConfig, Budget run, TrialLogs logs, TraceWriter trace) {
    ModelCallExecutor.TrialMeters meters =
        new ModelCallExecutor.TrialMeters(
            new UsageLedger(prices, new Budget(endpointConfig.caps()), run),
            new ProviderHealth(endpointConfig.model(), endpointConfig.timeout()),
            new ProviderWaitTimer(),
            trace,
            new GatewayLog(logs, clock),
            endpointConfig.callListener());
    return new TrialEndpoint(this, socket, endpointConfig, meters, httpClients.new Line());
  }

  TraceWriter untraced() {
    return new TraceWriter(OutputStream.nullOutputStream(), Redactor.NONE, clock);
  }

  ResponseSource source(
      Upstream upstream, HttpClients.Line line, String workspace, CountDownLatch trialEnded) {
    return switch (upstream) {
      case Upstream.Scripted(MockScript script) ->
          new ResponseSource.Scripted(new ScriptPlayer(script, workspace), trialEnded);
      case Upstream.Mocked(MockModel mockModel) ->
          new ResponseSource.Scripted(mockModel, trialEnded);
      case Upstream.Provider provider -> new ProviderForwarder(provider, line, answering);
    };
  }

  ConnectTunnels tunnels() {
    return tunnels;
  }

  Clock clock() {
    return clock;
  }

  void shut(Path socket) {
    Optional.ofNullable(endpoints.remove(socket.toString()))
        .ifPresent(open -> LifeCycle.stop(open.connector()));
  }

  @Override
  public void close() throws IOException {
    try (sockets;
        httpClients) {
      LifeCycle.stop(server);
    }
  }
}
