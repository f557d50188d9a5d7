package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.gateway.llm.SyntheticResponse;
import dev.sanityeval.support.io.Redactor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.eclipse.jetty.http.HttpFields;

/** An upstream's response, whose body may still be arriving. */
record UpstreamResponse(int status, HttpFields headers, InputStream body) {
  static UpstreamResponse of(SyntheticResponse answer) {
    return new UpstreamResponse(
        answer.status(),
        HttpFields.build().put("content-type", answer.contentType()),
        new ByteArrayInputStream(answer.body().getBytes(UTF_8)));
  }

  UpstreamResponse withBody(InputStream other) {
    return new UpstreamResponse(status, headers, other);
  }

  /** Sends the status and the redacted headers, and returns the stream for the body. */
  OutputStream begin(Caller.Sink sink, Redactor redactor) throws IOException {
    HttpFields.Mutable clean = HttpFields.build();
    headers.forEach(header -> clean.add(header.getName(), redactor.redact(header.getValue())));
    return sink.open(status, clean);
  }

  /** A failure leaves the response open, so that it does not look complete. */
  void sendTo(Caller.Sink sink, Redactor redactor) throws IOException {
    OutputStream agent;
    try (body) {
      agent = begin(sink, redactor);
      try (OutputStream clean = redactor.into(agent)) {
        body.transferTo(clean);
      }
    }
    agent.close();
  }
}
