package dev.sanityeval.gateway.server;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.OutputStream;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;

/** Who made a request and takes its answer: a program at a door, or the harness itself. */
interface Caller {
  HttpFields headers();

  /** Empty if the request has none. */
  String query();

  /** Takes the status and the headers, and gives the way for the body. */
  OutputStream answer(int status, HttpFields headers) throws IOException;

  /** Whether it can forget an answer that broke off, and take another. */
  boolean canStartOver();

  /** A client of the gateway's server. */
  record Remote(HttpFields headers, String query, Response response) implements Caller {
    Remote(Request request, Response response) {
      this(request.getHeaders(), requireNonNullElse(request.getHttpURI().getQuery(), ""), response);
    }

    @Override
    public OutputStream answer(int status, HttpFields headers) throws IOException {
      response.setStatus(status);
      headers.forEach(response.getHeaders()::add);
      OutputStream agent = Content.Sink.asOutputStream(response);
      agent.flush();
      return agent;
    }

    @Override
    public boolean canStartOver() {
      return false;
    }
  }
}
