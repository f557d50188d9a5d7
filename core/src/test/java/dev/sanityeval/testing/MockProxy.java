package dev.sanityeval.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;

/** An HTTP proxy on loopback whose every tunnel leads to one loopback port. */
public final class MockProxy implements AutoCloseable {
  public final List<String> heads = new CopyOnWriteArrayList<>();
  private final ServerSocket server = new ServerSocket(0, 0, InetAddress.ofLiteral("127.0.0.1"));

  public MockProxy(int target) throws IOException {
    inBackground(() -> {
      while (true) {
        Socket client = server.accept();
        inBackground(() -> tunnel(client, target));
      }
    });
  }

  public String address() {
    return "127.0.0.1:" + server.getLocalPort();
  }

  private long tunnel(Socket client, int target) throws IOException {
    try (client;
        Socket far = new Socket(server.getInetAddress(), target)) {
      StringBuilder head = new StringBuilder();
      while (!head.toString().endsWith("\r\n\r\n")) {
        head.append((char) client.getInputStream().readNBytes(1)[0]);
      }
      heads.add(head.toString());
      client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
      inBackground(() -> client.getInputStream().transferTo(far.getOutputStream()));
      return far.getInputStream().transferTo(client.getOutputStream());
    }
  }

  private static void inBackground(Callable<Long> work) {
    Thread.startVirtualThread(new FutureTask<>(work));
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
