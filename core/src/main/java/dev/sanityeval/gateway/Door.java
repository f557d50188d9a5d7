package dev.sanityeval.gateway;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.config.Proxies;
import dev.sanityeval.model.ModelRequest;
import dev.sanityeval.policy.Site;
import dev.sanityeval.policy.Warden;
import dev.sanityeval.process.Cancelled;
import dev.sanityeval.trace.Habits;
import dev.sanityeval.trace.Redactor;
import dev.sanityeval.trace.Trace;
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
public final class Door implements AutoCloseable {
  private final Gateway gateway;
  private final Path socket;
  private final Terms terms;
  private final ModelCalls.Books books;
  private final Outside.Line line;
  private final Egress egress;
  private final String token = "sanity-trial-" + UUID.randomUUID();
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile int ownPort;
  private volatile Optional<Checkpoint> checkpoint = Optional.empty();
  private volatile @Nullable Admission admission;

  Door(Gateway gateway, Path socket, Terms terms, ModelCalls.Books books, Outside.Line line) {
    this.gateway = gateway;
    this.socket = socket;
    this.terms = terms;
    this.books = books;
    this.line = line;
    egress = new Egress(terms.hosts(), line, books.log());
  }

  public Path socket() {
    return socket;
  }

  public String token() {
    return token;
  }

  public Waiting waiting() {
    return books.waiting();
  }

  /** Has each tool call decided before the agent gets it. This comes before {@link #admit}. */
  public void guard(Warden warden, Site site, Redactor redactor) {
    checkpoint =
        warden.isOpen()
            ? Optional.empty()
            : Optional.of(new Checkpoint(warden, site, books.trace(), redactor));
  }

  /**
   * Starts to serve.
   *
   * @param address how the agent reaches this door
   */
  public void admit(URI address, Habits habits) {
    ownPort = address.getPort();
    books.trace().watchFor(habits);

    connect(habits.ownFolders().getFirst());
  }

  void connect(String workspace) {
    terms
        .upstream()
        .ifPresent(upstream -> {
          Source source = gateway.source(upstream, line, workspace, ended);
          admission =
              new Admission(
                  terms,
                  token,
                  new ModelCalls(
                      source,
                      books,
                      checkpoint.isPresent() ? gateway.untraced() : books.trace(),
                      gateway.clock(),
                      ended),
                  books,
                  checkpoint);
        });
  }

  void serve(Request request, Response response, Callback callback) {
    HttpURI target = request.getHttpURI();
    String host = requireNonNullElse(target.getHost(), "");
    int port =
        target.getPort() > 0 ? target.getPort() : "https".equals(target.getScheme()) ? 443 : 80;
    boolean own = port == ownPort && Proxies.isLoopback(host);
    Admission toModel = admission;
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
          Egress.answer(response, 404, "This agent has no provider.");
        }
      }
      callback.succeeded();
    } catch (IOException | InterruptedException e) {
      // Failing the response breaks the connection, so a cut stream does not look complete.
      callback.failed(e);
    }
  }

  void serve(ModelRequest request, Caller caller) throws IOException, InterruptedException {
    requireNonNull(admission).serve(request, caller);
  }

  /** Whether the agent can get no further: it has met a cap, or its provider keeps failing. */
  public boolean isShut() {
    return cutoff().isPresent() || books.standing().isHopeless();
  }

  /** Whether the provider failed the last call, so that another attempt would be wasted. */
  public boolean isProviderFailing() {
    return books.standing().fault().filter(fault -> fault.kind().isProviders()).isPresent();
  }

  /** Says, before the door is closed, that the agent's time ran out. */
  public void timedOut() {
    books.standing().timedOut();
  }

  /** Since the last call to a model ended; zero while one is open. */
  public Duration idle() {
    return books.standing().idle();
  }

  private Optional<Cutoff> cutoff() {
    return Optional.ofNullable(admission).flatMap(Admission::cutoff);
  }

  /**
   * Final once the door is closed.
   *
   * @param credited what the agent's clock was put back by
   */
  public Traffic traffic(Duration credited) {
    boolean metered = terms.upstream().isPresent();
    return new Traffic(
        metered ? books.ledger().account(credited) : null,
        metered ? books.trace().behaviour() : null,
        books.standing().answered(),
        books.standing().fault(),
        cutoff(),
        Optional.ofNullable(admission).flatMap(Admission::refusal),
        egress.hosts());
  }

  /** Ends the calls still open, and waits until the books have them. */
  @Override
  public void close() throws IOException {
    ended.countDown();
    line.close();
    gateway.shut(socket);
    try (GatewayLog _ = books.log();
        Trace _ = books.trace()) {
      Admission open = admission;
      if (open != null) {
        open.drain();
      }
    } catch (InterruptedException e) {
      throw Cancelled.by(e);
    }
  }
}
