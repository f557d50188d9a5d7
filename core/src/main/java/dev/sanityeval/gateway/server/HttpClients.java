package dev.sanityeval.gateway.server;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.errors.InputException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.client.Authentication;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.HttpProxy;
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/** The gateway's HTTP clients, which go by the user's proxies and certificates. */
final class HttpClients implements AutoCloseable {
  static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);

  private static final Set<String> ONE_HOP =
      Set.of(
          "connection",
          "date",
          "expect",
          "host",
          "keep-alive",
          "proxy-authorization",
          "proxy-connection",
          "te",
          "transfer-encoding",
          "upgrade");

  private record ClientKey(boolean secure, Optional<Proxies.Proxy> proxy) {}

  private final ProcessEnvironment environment;
  private final Map<ClientKey, HttpClient> clients = new HashMap<>();

  HttpClients(ProcessEnvironment environment) {
    this.environment = environment;
  }

  /** One trial's requests, which end together. */
  final class Line implements AutoCloseable {
    private final Set<Request> open = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    /**
     * Returns once the headers of the response have come.
     *
     * @throws SocketTimeoutException if nothing came for as long as {@code silence}
     */
    UpstreamResponse send(
        String method,
        URI url,
        HttpFields headers,
        Request.@Nullable Content body,
        Duration silence)
        throws IOException {
      Request request =
          client(url)
              .newRequest(url)
              .method(method)
              .idleTimeout(silence.toMillis(), TimeUnit.MILLISECONDS)
              .headers(out -> out.add(endToEnd(headers).remove("content-length")))
              .body(body);
      open.add(request);
      request.onComplete(_ -> open.remove(request));
      InputStreamResponseListener listener = new InputStreamResponseListener();
      request.send(listener);
      if (closed) {
        close();
      }
      try {
        Response response =
            listener.get(silence.plus(CONNECT_TIMEOUT).toMillis(), TimeUnit.MILLISECONDS);
        return new UpstreamResponse(
            response.getStatus(), endToEnd(response.getHeaders()), listener.getInputStream());
      } catch (ExecutionException | TimeoutException | InterruptedException e) {
        var _ = request.abort(e);
        Throwable cause = requireNonNullElse(e.getCause(), e);
        throw cause instanceof TimeoutException
            ? new SocketTimeoutException("was silent for " + silence.toSeconds() + " s")
            : new IOException(TrustedCertificates.explain(cause), e);
      }
    }

    @Override
    public void close() {
      closed = true;
      open.forEach(request -> {
        var _ = request.abort(new IOException("the trial has ended"));
      });
    }
  }

  private static HttpFields.Mutable endToEnd(HttpFields headers) {
    return HttpFields.build(
        HttpFields.from(
            headers.stream()
                .filter(header -> !ONE_HOP.contains(header.getLowerCaseName()))
                .toArray(HttpField[]::new)));
  }

  private synchronized HttpClient client(URI url) throws IOException {
    boolean secure = "https".equals(url.getScheme());
    try {
      return clients.computeIfAbsent(
          new ClientKey(
              secure,
              new Proxies(environment).toward(secure, url.getHost(), HostPattern.of(url).port())),
          this::start);
    } catch (InputException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private HttpClient start(ClientKey way) {
    HttpClient client = new HttpClient();
    if (way.secure()) {
      SslContextFactory.Client tls = new SslContextFactory.Client();
      tls.setTrustStore(TrustedCertificates.trusted(environment));
      client.setSslContextFactory(tls);
    }
    way.proxy().ifPresent(proxy -> use(proxy, client));
    // A redirect would carry the key to a host that the user never named.
    client.setFollowRedirects(false);
    client.setHttpCookieStore(new HttpCookieStore.Empty());
    client.setUserAgentField(null);
    client.setRequestBufferSize(16 << 10);
    client.setMaxRequestHeadersSize(16 << 10);
    client.setConnectTimeout(CONNECT_TIMEOUT.toMillis());
    client.setMaxConnectionsPerDestination(8192);
    LifeCycle.start(client);
    // Jetty would answer these by itself, and fail on a 401 that has no WWW-Authenticate header.
    client.getProtocolHandlers().remove("www-authenticate");
    client.getProtocolHandlers().remove("proxy-authenticate");
    client.getContentDecoderFactories().clear();
    return client;
  }

  private static void use(Proxies.Proxy proxy, HttpClient client) {
    HttpProxy jettys = new HttpProxy(proxy.host(), proxy.port());
    client.getProxyConfiguration().addProxy(jettys);
    proxy
        .authorization()
        .ifPresent(login ->
            client
                .getAuthenticationStore()
                .addAuthenticationResult(
                    new Authentication.Result() {
                      @Override
                      public URI getURI() {
                        return jettys.getURI();
                      }

                      @Override
                      public void apply(Request request) {
                        // What goes through a tunnel is read by the provider, and not by the proxy.
                        if (request.getMethod().equals("CONNECT")
                            || request.getScheme().equals("http")) {
                          request.headers(headers -> headers.put("proxy-authorization", login));
                        }
                      }
                    }));
  }

  @Override
  public synchronized void close() {
    clients.values().forEach(client -> LifeCycle.stop(client));
  }
}
