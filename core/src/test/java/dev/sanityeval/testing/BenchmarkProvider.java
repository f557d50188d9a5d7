package dev.sanityeval.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CyclicBarrier;

/**
 * The provider of scripts/benchmark-gateway, which runs this file by itself. It prints its port.
 */
public final class BenchmarkProvider {
  private static final CyclicBarrier ALL_OPEN = new CyclicBarrier(200);

  private BenchmarkProvider() {}

  public static void main(String[] args) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 256);
    server.setExecutor(Thread::startVirtualThread);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            stream(exchange);
          } catch (Exception e) {
            throw new IOException(e);
          }
        });
    server.start();
    System.out.println(server.getAddress().getPort());
  }

  /** Each event holds the microsecond at which it was sent. */
  private static void stream(HttpExchange exchange) throws Exception {
    boolean crowd = exchange.getRequestHeaders().containsKey("x-crowd");
    exchange.getRequestBody().readAllBytes();
    exchange.getResponseHeaders().set("content-type", "text/event-stream");
    exchange.sendResponseHeaders(200, 0);
    OutputStream out = exchange.getResponseBody();
    String text = "word ".repeat(crowd ? 200 : 10);
    int events = Integer.parseInt(exchange.getRequestHeaders().getFirst("x-events"));
    for (int i = 0; i < events; i++) {
      String event =
          "data: {\"type\":\"content_block_delta\",\"delta\":{\"text\":\""
              + text
              + "\"},\"sent\":"
              + ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now())
              + "}\n\n";
      out.write(event.getBytes(UTF_8));
      out.flush();
      if (!crowd) {
        Thread.sleep(10);
      } else if (i == 0 || i == events - 1) {
        ALL_OPEN.await();
      }
    }
    out.write("data: {\"type\":\"message_stop\"}\n\n".getBytes(UTF_8));
  }
}
