package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.diagnostics.doctor.CheckResults.Check;
import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.config.ProcessEnvironment;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks the TLS certificate settings that an agent's commands would use. */
record CertificateChecks(ProcessEnvironment agent, ProjectRepository repository, Instant now) {
  private static final List<String> BUNDLES =
      List.of(
          "SSL_CERT_FILE",
          "NODE_EXTRA_CA_CERTS",
          "REQUESTS_CA_BUNDLE",
          "CURL_CA_BUNDLE",
          "GIT_SSL_CAINFO",
          "PIP_CERT",
          "npm_config_cafile");

  void run(CheckResults results) throws IOException {
    Check check = results.check("network.certificates", FailureLayer.NETWORK);
    List<String> configured = new ArrayList<>();
    for (String name : BUNDLES) {
      String file = agent.get(name).orElse(null);
      if (file != null) {
        configured.add(name);
        checkBundle(check, name, agent.workingDir().resolve(file), unset(name));
      }
    }
    String folders = agent.get("SSL_CERT_DIR").orElse("");
    if (!folders.isEmpty()) {
      configured.add("SSL_CERT_DIR");
      if (Stream.of(folders.split(":", -1))
          .noneMatch(folder -> Files.isDirectory(agent.workingDir().resolve(folder)))) {
        check.fail(
            "SSL_CERT_DIR names " + folders + ", which is not a folder.",
            unset("SSL_CERT_DIR") + ", or correct it.");
      }
    }
    if (agent.get("NODE_TLS_REJECT_UNAUTHORIZED").orElse("").equals("0")) {
      warnDisabled(check, "NODE_TLS_REJECT_UNAUTHORIZED", unset("NODE_TLS_REJECT_UNAUTHORIZED"));
    }
    if (agent.get("GIT_SSL_NO_VERIFY").isPresent()) {
      warnDisabled(check, "GIT_SSL_NO_VERIFY", unset("GIT_SSL_NO_VERIFY"));
    }
    for (var setting : repository.settings("^http\\.(.*\\.)?ssl(cainfo|verify)$", check)) {
      if (setting.key().endsWith("cainfo")) {
        configured.add(setting.describe());
        checkBundle(check, setting.describe(), agent.path(setting.value()), setting.removal());
      } else if (setting.value().matches("(?i)false|no|off|0|")) {
        warnDisabled(check, setting.describe(), setting.removal());
      }
    }
    check.otherwiseOk(
        configured.isEmpty()
            ? "No variable replaces the system's certificates."
            : "Certificates are in place for " + String.join(", ", configured) + ".");
  }

  private static String unset(String variable) {
    return "Run `unset " + variable + "`";
  }

  private static void warnDisabled(Check check, String setting, String removal) {
    check.warn(
        setting + " turns certificate verification off.",
        removal + ", and name the certificate authority's PEM file instead.");
  }

  private void checkBundle(Check check, String setting, Path file, String removal) {
    String fix = removal + ", or name a file of valid PEM certificates.";
    String subject = setting + " names " + file;
    bundleError(file).ifPresent(error -> check.fail(subject + ", which " + error + ".", fix));
  }

  private Optional<String> bundleError(Path file) {
    if (!Files.isRegularFile(file)) {
      return Optional.of(Files.exists(file) ? "is not a file" : "does not exist");
    }
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
      Optional<Instant> end =
          CertificateFactory.getInstance("X.509").generateCertificates(in).stream()
              .map(certificate -> ((X509Certificate) certificate).getNotAfter().toInstant())
              .max(Comparator.naturalOrder());
      return end.isEmpty()
          ? Optional.of("holds no certificate")
          : end.filter(now::isAfter)
              .map(last -> "holds only certificates that had expired by " + last);
    } catch (IOException _) {
      return Optional.of("cannot be read");
    } catch (CertificateException _) {
      return Optional.of("is not a file of PEM certificates");
    }
  }
}
