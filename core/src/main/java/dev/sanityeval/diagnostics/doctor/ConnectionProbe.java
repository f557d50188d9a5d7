package dev.sanityeval.diagnostics.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.gateway.server.TrustedCertificates;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** Opens connections step by step, to find the step that fails. It sends no API key. */
record ConnectionProbe(ProcessEnvironment environment, Duration timeout) {
  /** The step of connecting that failed. */
  enum Step {
    DNS,
    CONNECTION,
    PROXY,
    TLS
  }

  /** Why a server was not reached. */
  static final class UnreachableException extends Exception {
    final Step step;

    UnreachableException(Step step, String why) {
      super(why);
      this.step = step;
    }

    String describe() {
      String name = step == Step.DNS || step == Step.TLS ? step.name() : Wording.nameOf(step);
      return name + " failure: " + getMessage();
    }
  }

  Optional<UnreachableException> checkPort(String host, int port) throws IOException {
    try (Socket _ = connect(host, port)) {
      return Optional.empty();
    } catch (UnreachableException e) {
      return Optional.of(e);
    }
  }

  Optional<UnreachableException> reach(URI url, Optional<Proxies.Proxy> proxy) throws IOException {
    HostPattern server = HostPattern.of(url);
    boolean secure = url.getScheme().equals("https");
    try (Socket socket =
        proxy.isPresent()
            ? connect(proxy.get().host(), proxy.get().port())
            : connect(server.host(), server.port())) {
      if (proxy.isPresent()) {
        sendProxyRequest(socket, proxy.get(), server, secure);
      }
      if (secure) {
        handshake(socket, server);
      }
      return Optional.empty();
    } catch (UnreachableException e) {
      return Optional.of(e);
    }
  }

  private Socket connect(String host, int port) throws UnreachableException, IOException {
    InetAddress[] addresses;
    try {
      addresses = InetAddress.getAllByName(host);
    } catch (UnknownHostException _) {
      throw new UnreachableException(Step.DNS, "the name " + host + " is not found");
    }
    String why = "";
    for (InetAddress address : addresses) {
      Socket socket = new Socket(Proxy.NO_PROXY);
      try {
        socket.setSoTimeout(Math.toIntExact(timeout.toMillis()));
        socket.connect(new InetSocketAddress(address, port), socket.getSoTimeout());
        return socket;
      } catch (IOException e) {
        socket.close();
        why = Wording.describe(e);
      }
    }
    throw new UnreachableException(Step.CONNECTION, host + ":" + port + ": " + why);
  }

  private static void sendProxyRequest(
      Socket socket, Proxies.Proxy proxy, HostPattern server, boolean secure)
      throws UnreachableException {
    String target = secure ? "CONNECT " + server : "HEAD http://" + server + "/";
    String login =
        proxy.authorization().map(value -> "Proxy-Authorization: " + value + "\r\n").orElse("");
    String request = target + " HTTP/1.1\r\nHost: " + server + "\r\n" + login + "\r\n";
    StringBuilder headers = new StringBuilder();
    try {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      // Byte by byte, since what follows the headers belongs to TLS.
      for (int next;
          headers.length() < 16 << 10
              && headers.indexOf("\r\n\r\n", Math.max(0, headers.length() - 4)) < 0
              && (next = socket.getInputStream().read()) >= 0; ) {
        headers.append((char) next);
      }
    } catch (IOException e) {
      throw new UnreachableException(Step.PROXY, Wording.describe(e));
    }
    String status = headers.toString().lines().findFirst().orElse("");
    // Without a tunnel, any other status may come from the server itself.
    if (!status.matches("HTTP/1\\.[01] " + (secure ? "2\\d\\d" : "(?!407|50[234])\\d{3}") + ".*")) {
      String answer = "it answered " + Wording.shorten(Wording.oneLine(status), 80);
      throw new UnreachableException(
          Step.PROXY, status.isEmpty() ? "it closed the connection" : answer);
    }
  }

  private void handshake(Socket socket, HostPattern server) throws UnreachableException {
    try {
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(TrustedCertificates.trusted(environment));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      try (SSLSocket tls =
          (SSLSocket)
              context.getSocketFactory().createSocket(socket, server.host(), server.port(), true)) {
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        tls.setSSLParameters(parameters);
        tls.startHandshake();
      }
    } catch (IOException e) {
      String message = Wording.describe(e);
      throw new UnreachableException(
          Step.TLS,
          message.contains("PKIX path building") ? "its certificate is not trusted" : message);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
