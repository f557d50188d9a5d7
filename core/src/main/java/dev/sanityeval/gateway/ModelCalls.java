package dev.sanityeval.gateway;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.model.Answer;
import dev.sanityeval.model.ApiError;
import dev.sanityeval.model.Decoder;
import dev.sanityeval.model.ModelRequest;
import dev.sanityeval.model.Overhearing;
import dev.sanityeval.model.ToolResult;
import dev.sanityeval.model.Witness;
import dev.sanityeval.trace.Trace;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.commons.io.input.TeeInputStream;
import org.jspecify.annotations.Nullable;

/** Makes one trial's calls to its model, and tries again those that may yet succeed. */
final class ModelCalls {
  private static final int MOST_ERROR_BYTES = 1 << 20;

  /** One trial's books. */
  record Books(
      Ledger ledger,
      Standing standing,
      Waiting waiting,
      Trace trace,
      GatewayLog log,
      Optional<Witness> witness) {}

  private final Source source;
  private final Books books;
  private final Trace trace;
  private final Clock clock;
  private final CountDownLatch trialEnded;

  /**
   * @param trace not that of the books, where a {@link Checkpoint} writes that
   */
  ModelCalls(Source source, Books books, Trace trace, Clock clock, CountDownLatch trialEnded) {
    this.source = source;
    this.books = books;
    this.trace = trace;
    this.clock = clock;
    this.trialEnded = trialEnded;
  }

  boolean arePaid() {
    return source.isReal();
  }

  void make(ModelRequest request, byte[] body, Caller caller)
      throws IOException, InterruptedException {
    if (request.generates()) {
      traceResults(request);
      Call call = new Call(request, body, caller);
      Optional<Witness.Hearing> hearing = books.witness().map(witness -> witness.asked(request));
      try {
        call.run();
      } finally {
        if (hearing.isPresent()) {
          hearing.get().ended(call.overheard == null ? Optional.empty() : call.overheard.finish());
        }
      }
    } else {
      source.send(request, body, caller).sendTo(caller, source.redactor());
    }
  }

  /** Some servers use an id again in each turn, so only the newest results under it count. */
  void traceResults(ModelRequest request) {
    request.wire().toolResults(request.body()).stream()
        .collect(Collectors.groupingBy(ToolResult::id, LinkedHashMap::new, Collectors.toList()))
        .forEach((id, results) ->
            results.stream()
                .skip(Math.max(0, results.size() - trace.awaited(id)))
                .forEach(result -> trace.answered(id, result.output(), result.failed())));
  }

  /**
   * A try that failed before the agent heard anything that it cannot forget.
   *
   * @param reply what the agent gets if there is no other try
   */
  private record Setback(CallEnd.Failed end, Optional<Duration> asked, Reply reply) {}

  private final class Call {
    private final ModelRequest request;
    private final byte[] body;
    private final Caller caller;
    private final long began = System.nanoTime();
    private @Nullable CallEnd end;
    private @Nullable Overhearing overheard;

    Call(ModelRequest request, byte[] body, Caller caller) {
      this.request = request;
      this.body = body;
      this.caller = caller;
    }

    void run() throws IOException, InterruptedException {
      String model = request.model();
      Backoff backoff = source.backoff(books.standing().isFailing(model));
      long number = books.standing().begin(model, !request.offeredTools().isEmpty());
      String name = "call " + number + " to " + model + ": ";
      waitFor(Waiting.Phase.FIRST_BYTE);
      try {
        for (Optional<Setback> setback = tryOnce(); setback.isPresent(); setback = tryOnce()) {
          CallEnd.Failed failed = setback.get().end();
          end = failed;
          Optional<Duration> wait =
              failed.kind().mayPass() ? backoff.next(setback.get().asked()) : Optional.empty();
          if (wait.isEmpty()) {
            setback.get().reply().sendTo(caller, source.redactor());
            return;
          }
          long millis = source.isReal() ? wait.get().toMillis() : 0;
          books.log().add(name + "again in " + millis + " ms, because " + failed.describe());
          waitFor(Waiting.Phase.RETRY);
          if (trialEnded.await(millis, TimeUnit.MILLISECONDS)) {
            return;
          }
          books.ledger().retried();
        }
      } finally {
        waitFor(Waiting.Phase.NOTHING);
        CallEnd last =
            requireNonNullElse(
                end, new CallEnd.Cut(Duration.ofNanos(System.nanoTime() - began), false));
        books.standing().end(number, model, last, books.log().add(name + last.describe()));
      }
    }

    /** Empty once there is nothing more to do. */
    private Optional<Setback> tryOnce() throws IOException {
      Reply reply;
      try {
        reply = source.send(request, body, caller);
        if (reply.status() / 100 != 2) {
          return Optional.of(refusal(reply));
        }
      } catch (IOException e) {
        CallEnd.Failed failed =
            e instanceof SocketTimeoutException
                ? new CallEnd.Failed(ApiError.Kind.STALL, String.valueOf(e.getMessage()))
                : new CallEnd.Failed(
                    ApiError.Kind.CONNECTION_FAILED,
                    "could not be reached (" + e.getMessage() + ")");
        return setback(failed);
      }
      if (books.witness().isPresent()) {
        overheard = new Overhearing(request.wire());
        reply =
            new Reply(reply.status(), reply.headers(), new TeeInputStream(reply.body(), overheard));
      }
      Exchange exchange =
          new Exchange(
              request.wire(), books.ledger().new Bill(request.model()), trace, this::isOver);
      try {
        exchange.relay(reply, caller, source, () -> waitFor(Waiting.Phase.NOTHING));
      } catch (IOException e) {
        if (!caller.canStartOver()) {
          throw e;
        }
      } finally {
        end = exchange.end();
      }
      return end instanceof CallEnd.Failed failed && caller.canStartOver()
          ? setback(failed)
          : Optional.empty();
    }

    private Optional<Setback> setback(CallEnd.Failed failed) {
      Answer error = request.wire().error(502, "The provider " + failed.what() + ".");
      return Optional.of(new Setback(failed, Optional.empty(), Reply.of(error)))
          .filter(_ -> !isOver());
    }

    private Setback refusal(Reply reply) throws IOException {
      byte[] bytes;
      try (InputStream in = reply.body()) {
        bytes = source.redactor().redact(in.readNBytes(MOST_ERROR_BYTES));
      }
      Decoder decoder = new Decoder(request.wire());
      decoder.accept(bytes, bytes.length);
      decoder.finish();
      ApiError error = decoder.reading().error().orElseGet(() -> ApiError.ofText(decoder.text()));
      ApiError.Kind kind =
          error.kind(
              reply.status(),
              Optional.of(request.model()).filter(_ -> !books.standing().answered()));
      Optional<Duration> asked =
          Backoff.asked(reply.headers(), clock.instant()).or(error::retryAfter);
      String what = "answered " + reply.status();
      if (kind.mayPass() && asked.orElse(Duration.ZERO).compareTo(Backoff.LONGEST_WAIT) > 0) {
        kind = ApiError.Kind.NO_QUOTA;
        what += " and asked for a wait of " + asked.orElseThrow().toSeconds() + " s";
      }
      return new Setback(
          CallEnd.Failed.of(kind, what, error),
          asked,
          new Reply(reply.status(), reply.headers(), new ByteArrayInputStream(bytes)));
    }

    /**
     * An agent goes on working during a side call, so only one to the run's model stops its clock.
     */
    private void waitFor(Waiting.Phase phase) {
      books
          .waiting()
          .enter(this, books.standing().isMain(request.model()) ? phase : Waiting.Phase.NOTHING);
    }

    private boolean isOver() {
      return trialEnded.getCount() == 0;
    }
  }
}
