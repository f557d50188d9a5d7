package dev.sanityeval.gateway.server;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.io.Redactor;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.http.HttpFields;

/** Sends a trial's requests on to the provider, with the real key in place of the token. */
final class ProviderForwarder implements ResponseSource {
  /** Until a provider has answered once, a failure is most likely a wrong setting. */
  private static final int RETRIES_BEFORE_ANY_ANSWER = 3;

  private static final Set<String> NOT_SENT =
      Set.of(
          "accept-encoding", "api-key", "authorization", "cookie", "x-api-key", "x-goog-api-key");

  private static final Set<String> NOT_RETURNED =
      Set.of("content-length", "location", "set-cookie");

  private final Upstream.Provider provider;
  private final HttpClients.Line line;
  private final Set<URI> answering;
  private final Redactor redactor;

  /**
   * @param answering the providers that have answered in this run
   */
  ProviderForwarder(Upstream.Provider provider, HttpClients.Line line, Set<URI> answering) {
    this.provider = provider;
    this.line = line;
    this.answering = answering;
    redactor = new Redactor(List.of(requireNonNullElse(provider.key(), ""))).withoutPlainWords();
  }

  @Override
  public UpstreamResponse send(ModelRequest request, byte[] body, Caller caller)
      throws IOException {
    Protocol protocol = provider.settings().protocol();
    HttpFields.Mutable headers = HttpFields.build();
    caller.headers().stream()
        .filter(header -> !NOT_SENT.contains(header.getLowerCaseName()))
        .forEach(headers::add);
    String key = provider.key();
    if (key != null && (provider.bearer() || protocol == Protocol.OPENAI)) {
      headers.put("authorization", "Bearer " + key);
    } else if (key != null) {
      headers.put(protocol == Protocol.GOOGLE ? "x-goog-api-key" : "x-api-key", key);
    }
    String query =
        Pattern.compile("&")
            .splitAsStream(caller.query())
            .filter(pair -> pair.matches("(?!key=)[\\w.$=-]+"))
            .collect(joining("&"));
    URI url =
        URI.create(
            protocol.locate(provider.baseUrl(), request.path())
                + (query.isEmpty() ? "" : "?" + query));
    UpstreamResponse reply =
        line.send(
            "POST",
            url,
            headers,
            new BytesRequestContent("application/json", body),
            provider.settings().silence());
    if (reply.status() == 200) {
      answering.add(provider.baseUrl());
    }
    HttpFields.Mutable returned = HttpFields.build(reply.headers());
    NOT_RETURNED.forEach(returned::remove);
    return new UpstreamResponse(reply.status(), returned, reply.body());
  }

  @Override
  public boolean isReal() {
    return true;
  }

  @Override
  public RetryPolicy backoff(boolean failing) {
    int retries = Math.min(provider.settings().retries(), failing ? 1 : Integer.MAX_VALUE);
    return new RetryPolicy(
        retries, answering.contains(provider.baseUrl()) ? retries : RETRIES_BEFORE_ANY_ANSWER);
  }

  @Override
  public Redactor redactor() {
    return redactor;
  }

  @Override
  public Duration silence() {
    return provider.settings().silence();
  }
}
