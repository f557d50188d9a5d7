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

/**
 * Forwards a trial's requests to the provider, with the real key in place of the token.
 *
 * @param answeredProviders the providers that have answered in this run
 */
record ProviderForwarder(
    Upstream.Provider provider, HttpClients.Session http, Set<URI> answeredProviders)
    implements ResponseSource {

  private static final Set<String> NOT_SENT =
      Set.of(
          "accept-encoding", "api-key", "authorization", "cookie", "x-api-key", "x-goog-api-key");

  private static final Set<String> NOT_RETURNED =
      Set.of("content-length", "location", "set-cookie");

  @Override
  public UpstreamResponse send(ModelRequest request, byte[] body, Caller caller)
      throws IOException {
    Protocol protocol = provider.settings().protocol();
    HttpFields.Mutable headers = HttpClients.without(NOT_SENT, caller.headers());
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
    String base = protocol.upstreamUrl(provider.baseUrl(), request.path());
    URI url = URI.create(query.isEmpty() ? base : base + "?" + query);
    BytesRequestContent content = new BytesRequestContent("application/json", body);
    UpstreamResponse reply = http.send("POST", url, headers, content, idleTimeout());
    if (reply.status() == 200) {
      answeredProviders.add(provider.baseUrl());
    }
    HttpFields returned = HttpClients.without(NOT_RETURNED, reply.headers());
    return new UpstreamResponse(reply.status(), returned, reply.body());
  }

  @Override
  public boolean isReal() {
    return true;
  }

  @Override
  public RetryPolicy retryPolicy(boolean lastCallFailed) {
    boolean answered = answeredProviders.contains(provider.baseUrl());
    return new RetryPolicy(provider.settings().retries(), answered, lastCallFailed);
  }

  @Override
  public Redactor redactor() {
    return new Redactor(List.of(requireNonNullElse(provider.key(), ""))).withoutPlainWords();
  }

  @Override
  public Duration idleTimeout() {
    return provider.settings().silence();
  }
}
