package dev.sanityeval.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.config.Api;
import dev.sanityeval.model.ModelRequest;
import dev.sanityeval.model.Wire;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.storage.Json;
import dev.sanityeval.trace.Redactor;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Lets a request through to the model only with the trial's token, to a model endpoint, within the
 * caps.
 */
final class Admission {
  private static final int MOST_REQUEST_BYTES = 32 << 20;
  private static final int MOST_HEAD_BYTES = 8 << 10;
  private static final int MOST_OPEN_CALLS = 16;

  private final Terms terms;
  private final String token;
  private final ModelCalls calls;
  private final ModelCalls.Books books;
  private final Optional<Checkpoint> checkpoint;
  private final Pace pace = new Pace();
  private final Semaphore openCalls = new Semaphore(MOST_OPEN_CALLS);
  private volatile @Nullable Cutoff cutoff;
  private volatile @Nullable String refusal;

  Admission(
      Terms terms,
      String token,
      ModelCalls calls,
      ModelCalls.Books books,
      Optional<Checkpoint> checkpoint) {
    this.checkpoint = checkpoint;
    this.terms = terms;
    this.token = token;
    this.calls = calls;
    this.books = books;
  }

  Optional<Cutoff> cutoff() {
    return Optional.ofNullable(cutoff);
  }

  /** Why the last call that was turned away was. */
  Optional<String> refusal() {
    return Optional.ofNullable(refusal);
  }

  void serve(Request request, Response response) throws IOException, InterruptedException {
    String path = request.getHttpURI().getPath();
    Optional<Wire> served =
        ModelRequest.wireOf(path).filter(wire -> terms.upstream().orElseThrow().serves(wire.api()));
    Wire wire = served.orElse(Wire.of(Api.MESSAGES));
    if (request.getHeaders().contains("upgrade", "websocket")) {
      // Codex then falls back to HTTP at once.
      refuse(request, response, wire, 426, "This gateway has no WebSockets.");
    } else if (!request.getMethod().equals("POST") || served.isEmpty()) {
      refuse(
          request,
          response,
          wire,
          404,
          "This gateway serves only the model endpoints of its provider.");
    } else if (!hasToken(request)) {
      refuse(
          request,
          response,
          wire,
          401,
          "This gateway takes only the token in "
              + wire.api().protocol().keyVariables().getFirst()
              + ".");
    } else if (request.getHeaders().asString().length()
            + request.getHttpURI().getPathQuery().length()
        > MOST_HEAD_BYTES) {
      // Sent on, it could fail in a way that looks like the provider's fault.
      refuse(request, response, wire, 431, "The headers are larger than the limit of 8 KiB.");
    } else if (!openCalls.tryAcquire()) {
      refuse(
          request,
          response,
          wire,
          429,
          "A trial may have " + MOST_OPEN_CALLS + " calls open at once.");
    } else {
      try {
        admit(request, response, wire);
      } finally {
        openCalls.release();
      }
    }
  }

  private boolean hasToken(Request request) {
    return Stream.of("x-api-key", "x-goog-api-key", "api-key")
            .map(request.getHeaders()::get)
            .anyMatch(token::equals)
        || ("Bearer " + token).equals(request.getHeaders().get("authorization"))
        || ("&" + request.getHttpURI().getQuery() + "&").contains("&key=" + token + "&");
  }

  private void admit(Request request, Response response, Wire wire)
      throws IOException, InterruptedException {
    byte[] body = Content.Source.asInputStream(request).readNBytes(MOST_REQUEST_BYTES + 1);
    if (body.length > MOST_REQUEST_BYTES) {
      refuse(request, response, wire, 413, "The request is larger than the limit of 32 MiB.");
      return;
    }
    Optional<ObjectNode> json = Json.parseStrictly(new String(body, UTF_8));
    if (json.isEmpty()) {
      refuse(request, response, wire, 400, "The request is not a JSON object with distinct keys.");
      return;
    }
    pass(
        new ModelRequest(wire, request.getHttpURI().getPath(), json.get()),
        body,
        new Caller.Remote(request, response));
  }

  /** A call of the harness's own, which needs no token and is held to the same caps. */
  void serve(ModelRequest call, Caller caller) throws IOException, InterruptedException {
    openCalls.acquire();
    try {
      pass(call, Json.compact(call.body()).getBytes(UTF_8), caller);
    } finally {
      openCalls.release();
    }
  }

  private void pass(ModelRequest call, byte[] body, Caller caller)
      throws IOException, InterruptedException {
    Thread.sleep(pace.next());
    boolean screened = checkpoint.isPresent() && checkpoint.get().screen(call);
    Optional<Cutoff> refused =
        call.generates() ? books.ledger().admit(call.model(), calls.arePaid()) : Optional.empty();
    if (refused.isPresent()) {
      // Once the run's model has had a say, what has no price is a side call or the agent's own
      // idea.
      if (!(refused.get() instanceof Cutoff.Unpriced)
          || books.standing().wouldBeMain(call.model(), !call.offeredTools().isEmpty())) {
        cutoff = refused.get();
      }
      calls.traceResults(call);
      String why = "Refused: " + refused.get().describe() + ".";
      refusal = logRefusal("POST", call.path(), 400, why);
      Reply.of(call.wire().error(400, why)).sendTo(caller, Redactor.NONE);
      return;
    }
    calls.make(
        call,
        edit(call) || screened ? Json.compact(call.body()).getBytes(UTF_8) : body,
        checkpoint.map(point -> point.guarding(caller, call.wire().api())).orElse(caller));
  }

  /** Whether anything had to change. If not, the request goes on byte for byte. */
  private boolean edit(ModelRequest call) {
    boolean pruned = !terms.webTools() && call.wire().removeWebTools(call.body());
    if (pruned) {
      books.ledger().removedWebTools();
      books
          .log()
          .add("took the provider's web tools out of a request; --allow-web-tools keeps them");
    }
    return (books.ledger().needsUsage() && call.wire().demandUsage(call.body())) || pruned;
  }

  private void refuse(Request request, Response response, Wire wire, int status, String why)
      throws IOException {
    String what = logRefusal(request.getMethod(), request.getHttpURI().getPath(), status, why);
    if (request.getMethod().equals("POST")) {
      refusal = what;
    }
    Reply.of(wire.error(status, why)).sendTo(response, Redactor.NONE);
  }

  private String logRefusal(String method, String path, int status, String why) {
    String what =
        "refused %s %s with %d: %s".formatted(method, Wording.shorten(path, 100), status, why);
    books.log().add(what);
    return what;
  }

  /** Waits until the books have every call. */
  void drain() throws InterruptedException {
    var _ = openCalls.tryAcquire(MOST_OPEN_CALLS, 5, TimeUnit.SECONDS);
  }
}
