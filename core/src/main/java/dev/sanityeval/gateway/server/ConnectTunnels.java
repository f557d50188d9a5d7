package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.errors.InputException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Optional;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ConnectHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Promise;
import org.jspecify.annotations.Nullable;

/**
 * Opens the CONNECT tunnels that an {@link EgressProxy} has allowed. Their content is never
 * inspected.
 */
final class ConnectTunnels extends ConnectHandler {
  private static final String OWN_SOCKET = ConnectTunnels.class.getName() + ".ownSocket";
  private static final int MAX_HEAD_BYTES = 16 << 10;

  private final Proxies proxies;
  private final Connection.Listener upstreamListener;

  ConnectTunnels(Proxies proxies, Connection.Listener upstreamListener) {
    this.upstreamListener = upstreamListener;
    this.proxies = proxies;
    setIdleTimeout(Gateway.IDLE_TIMEOUT.toMillis());
  }

  /**
   * @param ownSocket the endpoint's socket if the tunnel leads to the gateway itself, otherwise
   *     null
   */
  void open(Request request, Response response, Callback callback, @Nullable Path ownSocket) {
    request.setAttribute(OWN_SOCKET, ownSocket);
    handleConnect(request, response, callback, request.getHttpURI().getAuthority());
  }

  @Override
  protected void connectToServer(
      Request request, String host, int port, Promise<SocketChannel> promise) {
    try {
      SocketChannel channel =
          request.getAttribute(OWN_SOCKET) instanceof Path socket
              ? SocketChannel.open(UnixDomainSocketAddress.of(socket))
              : connect(host, port);
      channel.configureBlocking(false);
      promise.succeeded(channel);
    } catch (IOException | InputException e) {
      promise.failed(e);
    }
  }

  @Override
  protected UpstreamConnection newUpstreamConnection(EndPoint endPoint, ConnectContext context) {
    UpstreamConnection connection = super.newUpstreamConnection(endPoint, context);
    connection.addEventListener(upstreamListener);
    return connection;
  }

  private SocketChannel connect(String host, int port) throws IOException {
    Optional<Proxies.Proxy> proxy = proxies.proxyFor(true, host, port);
    SocketChannel channel = SocketChannel.open();
    try {
      Socket socket = channel.socket();
      int millis = (int) HttpClients.CONNECT_TIMEOUT.toMillis();
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(millis);
      Proxies.Proxy next = proxy.orElse(new Proxies.Proxy(host, port, Optional.empty()));
      socket.connect(new InetSocketAddress(next.host(), next.port()), millis);
      if (proxy.isPresent()) {
        askForTunnel(socket, host + ":" + port, proxy.get());
      }
      return channel;
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  private static void askForTunnel(Socket socket, String target, Proxies.Proxy proxy)
      throws IOException {
    String login =
        proxy.authorization().map(value -> "Proxy-Authorization: " + value + "\r\n").orElse("");
    String request = "CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n" + login + "\r\n";
    socket.getOutputStream().write(request.getBytes(UTF_8));
    // Read byte by byte, because whatever follows the headers belongs to the agent.
    StringBuilder head = new StringBuilder();
    InputStream in = socket.getInputStream();
    while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
      int next = in.read();
      if (next < 0 || head.length() > MAX_HEAD_BYTES) {
        throw new IOException("proxy " + proxy + " gave no answer");
      }
      head.append((char) next);
    }
    if (!head.toString().matches("(?s)HTTP/1\\.[01] 2.*")) {
      throw new IOException("proxy " + proxy + " refused a tunnel");
    }
  }
}
