package dev.sanityeval.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.sanityeval.gateway.llm.SyntheticResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** An HTTP server on loopback that remembers what it was asked. */
public final class MockServer implements AutoCloseable {
  public record Seen(String uri, Headers headers, String body) {}

  public interface Responder {
    void respond(Seen request, HttpExchange exchange) throws Exception;
  }

  public final List<Seen> requests = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  public MockServer(Responder responder) throws IOException {
    this(HttpServer.create(), responder);
  }

  public MockServer(HttpServer server, Responder responder) throws IOException {
    this.server = server;
    server.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.setExecutor(Thread::startVirtualThread);
    server.createContext(
        "/",
        exchange -> {
          String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          Seen seen =
              new Seen(exchange.getRequestURI().toString(), exchange.getRequestHeaders(), body);
          requests.add(seen);
          try (exchange) {
            responder.respond(seen, exchange);
          } catch (Exception e) {
            throw new IOException(e);
          }
        });
    server.start();
  }

  /** With TLS, also as provider.test. Its certificate is in the project's authority.pem. */
  public static MockServer secure(Project project, Responder responder) throws Exception {
    String keytool =
        System.getProperty("java.home")
            + "/bin/keytool -keystore keys.p12 -storepass password -alias test ";
    project
        .shell(
            keytool
                + "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1,dns:provider.test; "
                + keytool
                + "-exportcert -rfc -file authority.pem")
        .exits(0);
    char[] password = "password".toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(project.dir.resolve("keys.p12").toFile(), password), password);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    HttpsServer server = HttpsServer.create();
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    return new MockServer(server, responder);
  }

  public String url() {
    return (server instanceof HttpsServer ? "https" : "http")
        + "://127.0.0.1:"
        + server.getAddress().getPort();
  }

  public static void send(HttpExchange exchange, SyntheticResponse answer) throws IOException {
    send(exchange, answer.status(), answer.contentType(), answer.body());
  }

  public static void send(HttpExchange exchange, int status, String type, String body)
      throws IOException {
    exchange.getResponseHeaders().set("content-type", type);
    exchange.sendResponseHeaders(status, 0);
    exchange.getResponseBody().write(body.getBytes(UTF_8));
    exchange.getResponseBody().flush();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
