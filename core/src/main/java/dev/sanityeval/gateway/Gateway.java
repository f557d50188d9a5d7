package dev.sanityeval.gateway;

import dev.sanityeval.config.Environment;
import dev.sanityeval.config.Proxies;
import dev.sanityeval.model.Playback;
import dev.sanityeval.model.PriceList;
import dev.sanityeval.model.Script;
import dev.sanityeval.model.StandIn;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.trace.Records;
import dev.sanityeval.trace.Redactor;
import dev.sanityeval.trace.Trace;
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
  static final Duration LONGEST_IDLE = Duration.ofMinutes(70);

  private record Open(Door door, UnixDomainServerConnector connector) {}

  private final Server server;
  private final Scratch sockets;
  private final Outside outside;
  private final Tunnels tunnels;
  private final PriceList prices;
  private final Clock clock;
  private final Map<String, Open> doors = new ConcurrentHashMap<>();
  private final Set<URI> answering = ConcurrentHashMap.newKeySet();

  public Gateway(Environment environment, PriceList prices, Clock clock) throws IOException {
    this.prices = prices;
    this.clock = clock;
    outside = new Outside(environment);
    tunnels = new Tunnels(new Proxies(environment));
    // Not under TMPDIR, which may be long: a socket's path has at most 106 bytes.
    sockets = Scratch.in(Path.of("/tmp"));
    QueuedThreadPool threads = new QueuedThreadPool(16_384, 2);
    threads.setName("gateway");
    threads.setDaemon(true);
    threads.setStopTimeout(0);
    server = new Server(threads);
    tunnels.setServer(server);
    Map<String, Open> open = doors;
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback callback) {
            Open found = open.get(request.getConnectionMetaData().getConnector().getName());
            if (found != null) {
              found.door().serve(request, response, callback);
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
  public Door open(Terms terms, Budget run, Records records) throws IOException {
    Path socket = sockets.fresh("door");
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    http.setRequestHeaderSize(16 << 10);
    UnixDomainServerConnector connector =
        new UnixDomainServerConnector(server, 0, 1, new HttpConnectionFactory(http));
    connector.setName(socket.toString());
    connector.setUnixDomainPath(socket);
    connector.setIdleTimeout(LONGEST_IDLE.toMillis());
    connector.setAcceptQueueSize(128);
    Door door =
        door(
            socket,
            terms,
            run,
            records,
            terms.upstream().isPresent() ? records.trace() : untraced());
    doors.put(socket.toString(), new Open(door, connector));
    LifeCycle.start(connector);
    return door;
  }

  /** A door that nothing listens at, for calls that the harness makes and traces itself. */
  Door openForHarness(Terms terms, Budget run, Records records) {
    return door(sockets.fresh("door"), terms, run, records, untraced());
  }

  private Door door(Path socket, Terms terms, Budget run, Records records, Trace trace) {
    ModelCalls.Books books =
        new ModelCalls.Books(
            new Ledger(prices, new Budget(terms.caps()), run),
            new Standing(terms.model(), terms.timeout()),
            new Waiting(),
            trace,
            new GatewayLog(records, clock),
            terms.witness());
    return new Door(this, socket, terms, books, outside.new Line());
  }

  Trace untraced() {
    return new Trace(OutputStream.nullOutputStream(), Redactor.NONE, clock);
  }

  Source source(Upstream upstream, Outside.Line line, String workspace, CountDownLatch trialEnded) {
    return switch (upstream) {
      case Upstream.Scripted(Script script) ->
          new Source.Scripted(new Playback(script, workspace), trialEnded);
      case Upstream.Played(StandIn standIn) -> new Source.Scripted(standIn, trialEnded);
      case Upstream.Provider provider -> new Forwarder(provider, line, answering);
    };
  }

  Tunnels tunnels() {
    return tunnels;
  }

  Clock clock() {
    return clock;
  }

  void shut(Path socket) {
    Optional.ofNullable(doors.remove(socket.toString()))
        .ifPresent(open -> LifeCycle.stop(open.connector()));
  }

  @Override
  public void close() throws IOException {
    try (sockets;
        outside) {
      LifeCycle.stop(server);
    }
  }
}
