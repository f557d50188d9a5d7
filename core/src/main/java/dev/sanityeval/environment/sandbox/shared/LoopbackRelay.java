package dev.sanityeval.environment.sandbox.shared;

import dev.sanityeval.support.process.Pipes;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** Forwards a free loopback port of the host to a unix socket. */
public final class LoopbackRelay implements Closeable {
  private final ServerSocketChannel server;

  public LoopbackRelay(Path socket) throws IOException {
    server = ServerSocketChannel.open(StandardProtocolFamily.INET);
    server.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));

    Thread.startVirtualThread(() -> accept(socket));
  }

  public String url() {
    return "http://127.0.0.1:" + server.socket().getLocalPort();
  }

  private void accept(Path socket) {
    try {
      while (true) {
        SocketChannel client = server.accept();
        Thread.startVirtualThread(() -> join(client, socket));
      }
    } catch (IOException _) {
      // Closed.
    }
  }

  private static void join(SocketChannel client, Path socket) {
    try (client;
        SocketChannel endpoint = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      Thread.startVirtualThread(() -> copy(client, endpoint));
      copy(endpoint, client);
    } catch (IOException _) {
      // The client sees its connection close.
    }
  }

  private static void copy(SocketChannel from, SocketChannel to) {
    Pipes.copyAndClose(
        Channels.newInputStream(from), to::shutdownOutput, Channels.newOutputStream(to));
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
