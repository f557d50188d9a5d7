package dev.sanityeval.gateway.server;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/**
 * The certificate authorities that the gateway trusts: Java's, the system's, and those that the
 * user names.
 */
public final class TrustedCertificates {
  private static final List<String> VARIABLES =
      List.of("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE");
  private static final List<String> SYSTEM_FILES =
      List.of("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt");

  private TrustedCertificates() {}

  /**
   * @throws InputException if a variable names a file that is not a PEM bundle
   */
  public static KeyStore trusted(ProcessEnvironment environment) {
    try {
      TrustManagerFactory defaults =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      defaults.init((KeyStore) null);
      Set<Certificate> all =
          new HashSet<>(
              List.of(((X509TrustManager) defaults.getTrustManagers()[0]).getAcceptedIssuers()));
      for (String file : SYSTEM_FILES) {
        new Problems().attempt(() -> read(Path.of(file), file)).ifPresent(all::addAll);
      }
      for (String variable : VARIABLES) {
        var file = environment.get(variable).map(environment::path);
        file.ifPresent(path -> all.addAll(read(path, variable)));
      }
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate certificate : all) {
        store.setCertificateEntry("authority-" + store.size(), certificate);
      }
      return store;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<Certificate> read(Path file, String where) {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
      return List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(in));
    } catch (IOException | CertificateException _) {
      throw new InputException(
          "%s: %s is not a readable file of PEM certificates. Correct the variable, or unset it."
              .formatted(where, file));
    }
  }

  /** Why a connection failed, with the next step if a certificate was the cause. */
  static String explain(Throwable failure) {
    String message = requireNonNullElse(failure.getMessage(), "the connection was closed");
    if (failure instanceof SSLHandshakeException && message.contains("PKIX")) {
      return "its certificate is not trusted; name its authority's PEM file in SSL_CERT_FILE";
    }
    // Such a message is Jetty's dump of the connection's state, which helps no user.
    return message.contains("@") ? "the connection was closed" : message;
  }
}
