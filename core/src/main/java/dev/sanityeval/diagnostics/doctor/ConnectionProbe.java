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

/** Opens connections step by step, so that a failure has a name. It sends no key. */
record ConnectionProbe(ProcessEnvironment environment, Duration timeout) {
  /** Where a way to a server ends. */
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
      return switch (step) {
            case DNS -> "DNS failure: ";
            case CONNECTION -> "connection failure: ";
            case PROXY -> "proxy failure: ";
            case TLS -> "TLS failure: ";
          }
          + getMessage();
    }
  }

  Optional<UnreachableException> knock(String host, int port) throws IOException {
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
        askProxy(socket, proxy.get(), server, secure);
      }
      if (secure) {
        shakeHands(socket, server);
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

  private static void askProxy(
      Socket socket, Proxies.Proxy proxy, HostPattern server, boolean secure)
      throws UnreachableException {
    String request =
        (secure ? "CONNECT " + server : "HEAD http://" + server + "/")
            + " HTTP/1.1\r\nHost: "
            + server
            + "\r\n"
            + proxy
                .authorization()
                .map(login -> "Proxy-Authorization: " + login + "\r\n")
                .orElse("")
            + "\r\n";
    StringBuilder head = new StringBuilder();
    try {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      // Byte by byte, since what follows the head belongs to TLS.
      for (int next;
          head.length() < 16 << 10
              && head.indexOf("\r\n\r\n", Math.max(0, head.length() - 4)) < 0
              && (next = socket.getInputStream().read()) >= 0; ) {
        head.append((char) next);
      }
    } catch (IOException e) {
      throw new UnreachableException(Step.PROXY, Wording.describe(e));
    }
    String status = head.toString().lines().findFirst().orElse("");
    // Without a tunnel, any answer but these may be the server's own.
    if (!status.matches("HTTP/1\\.[01] " + (secure ? "2\\d\\d" : "(?!407|50[234])\\d{3}") + ".*")) {
      throw new UnreachableException(
          Step.PROXY,
          status.isEmpty()
              ? "it closed the connection"
              : "it answered " + Wording.shorten(Wording.oneLine(status), 80));
    }
  }

  private void shakeHands(Socket socket, HostPattern server) throws UnreachableException {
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
      String said = Wording.describe(e);
      throw new UnreachableException(
          Step.TLS, said.contains("PKIX path building") ? "its certificate is not trusted" : said);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
