package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.gateway.llm.ApiCodec;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.Redactor;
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
final class RequestFilter {
  private static final int MAX_REQUEST_BYTES = 32 << 20;
  private static final int MAX_HEAD_BYTES = 8 << 10;
  private static final int MAX_OPEN_CALLS = 16;

  private final EndpointConfig endpointConfig;
  private final String token;
  private final ModelCallExecutor calls;
  private final ModelCallExecutor.TrialMeters meters;
  private final Optional<ToolCallInterceptor> interceptor;
  private final RateLimiter rateLimiter = new RateLimiter();
  private final Semaphore openCalls = new Semaphore(MAX_OPEN_CALLS);
  private volatile @Nullable Cutoff cutoff;
  private volatile @Nullable String refusal;

  RequestFilter(
      EndpointConfig endpointConfig,
      String token,
      ModelCallExecutor calls,
      ModelCallExecutor.TrialMeters meters,
      Optional<ToolCallInterceptor> interceptor) {
    this.interceptor = interceptor;
    this.endpointConfig = endpointConfig;
    this.token = token;
    this.calls = calls;
    this.meters = meters;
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
    Optional<ApiCodec> served =
        ModelRequest.codecOf(path)
            .filter(codec -> endpointConfig.upstream().orElseThrow().serves(codec.api()));
    ApiCodec codec = served.orElse(ApiCodec.of(Api.MESSAGES));
    if (request.getHeaders().contains("upgrade", "websocket")) {
      // Codex then falls back to HTTP at once.
      refuse(request, response, codec, 426, "This gateway has no WebSockets.");
    } else if (!request.getMethod().equals("POST") || served.isEmpty()) {
      refuse(
          request,
          response,
          codec,
          404,
          "This gateway serves only the model endpoints of its provider.");
    } else if (!hasToken(request)) {
      refuse(
          request,
          response,
          codec,
          401,
          "This gateway takes only the token in "
              + codec.api().protocol().keyVariables().getFirst()
              + ".");
    } else if (request.getHeaders().asString().length()
            + request.getHttpURI().getPathQuery().length()
        > MAX_HEAD_BYTES) {
      // Sent on, it could fail in a way that looks like the provider's fault.
      refuse(request, response, codec, 431, "The headers are larger than the limit of 8 KiB.");
    } else if (!openCalls.tryAcquire()) {
      refuse(
          request,
          response,
          codec,
          429,
          "A trial may have " + MAX_OPEN_CALLS + " calls open at once.");
    } else {
      try {
        admit(request, response, codec);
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

  private void admit(Request request, Response response, ApiCodec codec)
      throws IOException, InterruptedException {
    byte[] body = Content.Source.asInputStream(request).readNBytes(MAX_REQUEST_BYTES + 1);
    if (body.length > MAX_REQUEST_BYTES) {
      refuse(request, response, codec, 413, "The request is larger than the limit of 32 MiB.");
      return;
    }
    Optional<ObjectNode> json = Json.parseStrictly(new String(body, UTF_8));
    if (json.isEmpty()) {
      refuse(request, response, codec, 400, "The request is not a JSON object with distinct keys.");
      return;
    }
    pass(
        new ModelRequest(codec, request.getHttpURI().getPath(), json.get()),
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
    Thread.sleep(rateLimiter.next());
    boolean screened = interceptor.isPresent() && interceptor.get().screen(call);
    Optional<Cutoff> refused =
        call.generates() ? meters.ledger().admit(call.model(), calls.arePaid()) : Optional.empty();
    if (refused.isPresent()) {
      // Once the run's model has had a say, what has no price is a side call or the agent's own
      // idea.
      if (!(refused.get() instanceof Cutoff.Unpriced)
          || meters.health().wouldBeMain(call.model(), !call.offeredTools().isEmpty())) {
        cutoff = refused.get();
      }
      calls.traceResults(call);
      String why = "Refused: " + refused.get().describe() + ".";
      refusal = logRefusal("POST", call.path(), 400, why);
      UpstreamResponse.of(call.codec().error(400, why)).sendTo(caller, Redactor.NONE);
      return;
    }
    calls.make(
        call,
        edit(call) || screened ? Json.compact(call.body()).getBytes(UTF_8) : body,
        interceptor.map(point -> point.guarding(caller, call.codec().api())).orElse(caller));
  }

  /** Whether anything had to change. If not, the request goes on byte for byte. */
  private boolean edit(ModelRequest call) {
    boolean pruned = !endpointConfig.webTools() && call.codec().removeWebTools(call.body());
    if (pruned) {
      meters.ledger().removedWebTools();
      meters
          .log()
          .add("took the provider's web tools out of a request; --allow-web-tools keeps them");
    }
    return (meters.ledger().needsUsage() && call.codec().demandUsage(call.body())) || pruned;
  }

  private void refuse(Request request, Response response, ApiCodec codec, int status, String why)
      throws IOException {
    String what = logRefusal(request.getMethod(), request.getHttpURI().getPath(), status, why);
    if (request.getMethod().equals("POST")) {
      refusal = what;
    }
    UpstreamResponse.of(codec.error(status, why)).sendTo(response, Redactor.NONE);
  }

  private String logRefusal(String method, String path, int status, String why) {
    String what =
        "refused %s %s with %d: %s".formatted(method, Wording.shorten(path, 100), status, why);
    meters.log().add(what);
    return what;
  }

  /** Waits until the books have every call. */
  void drain() throws InterruptedException {
    var _ = openCalls.tryAcquire(MAX_OPEN_CALLS, 5, TimeUnit.SECONDS);
  }
}
