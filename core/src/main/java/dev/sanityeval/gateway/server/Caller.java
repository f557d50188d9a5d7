package dev.sanityeval.gateway.server;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.gateway.llm.SyntheticResponse;
import dev.sanityeval.support.io.Redactor;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.BooleanSupplier;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;

/**
 * The sender of a model request, which receives the response: an agent's HTTP client, or the {@link
 * InProcessClient}.
 *
 * @param query empty if the request has none
 * @param canRestart whether it can discard a response that broke off, and receive a retry
 */
record Caller(HttpFields headers, String query, Sink sink, BooleanSupplier canRestart) {
  /** Where a response is written. */
  interface Sink {
    /** Sends the status and the headers, and returns the stream for the body. */
    OutputStream open(int status, HttpFields headers) throws IOException;

    static Sink of(Response response) {
      return (status, headers) -> {
        response.setStatus(status);
        headers.forEach(response.getHeaders()::add);
        OutputStream agent = Content.Sink.asOutputStream(response);
        agent.flush();
        return agent;
      };
    }

    default void send(SyntheticResponse response) throws IOException {
      UpstreamResponse.of(response).sendTo(this, Redactor.NONE);
    }
  }

  static Caller of(Request request, Response response) {
    String query = requireNonNullElse(request.getHttpURI().getQuery(), "");
    return new Caller(request.getHeaders(), query, Sink.of(response), () -> false);
  }
}
