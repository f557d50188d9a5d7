package dev.sanityeval.diagnostics.doctor;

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

/** The settings by which an agent's commands trust servers. */
record CertificateChecks(ProcessEnvironment agent, ProjectRepository repository, Instant now) {
  private static final DoctorCheck.Kind KIND =
      new DoctorCheck.Kind("network.certificates", FailureLayer.NETWORK);
  private static final List<String> BUNDLES =
      List.of(
          "SSL_CERT_FILE",
          "NODE_EXTRA_CA_CERTS",
          "REQUESTS_CA_BUNDLE",
          "CURL_CA_BUNDLE",
          "GIT_SSL_CAINFO",
          "PIP_CERT",
          "npm_config_cafile");
  private static final String INSTEAD = ", and name the authority's PEM file instead.";

  List<DoctorCheck> all() throws IOException {
    List<DoctorCheck> findings = new ArrayList<>();
    List<String> set =
        new ArrayList<>(BUNDLES.stream().filter(name -> agent.get(name).isPresent()).toList());
    for (String name : set) {
      bundle(
              name,
              agent.workingDir().resolve(agent.get(name).orElseThrow()),
              "Run `unset " + name + "`")
          .ifPresent(findings::add);
    }
    agent
        .get("SSL_CERT_DIR")
        .ifPresent(list -> {
          set.add("SSL_CERT_DIR");
          if (Stream.of(list.split(":", -1))
              .noneMatch(folder -> Files.isDirectory(agent.workingDir().resolve(folder)))) {
            findings.add(
                KIND.fail(
                    "SSL_CERT_DIR names " + list + ", which is no folder.",
                    "Run `unset SSL_CERT_DIR`, or correct it."));
          }
        });
    Stream.concat(
            agent
                .get("NODE_TLS_REJECT_UNAUTHORIZED")
                .filter("0"::equals)
                .map(_ -> "NODE_TLS_REJECT_UNAUTHORIZED")
                .stream(),
            agent.get("GIT_SSL_NO_VERIFY").map(_ -> "GIT_SSL_NO_VERIFY").stream())
        .forEach(name ->
            findings.add(
                KIND.warn(
                    name + " turns the checking of certificates off.",
                    "Run `unset " + name + "`" + INSTEAD)));
    Optional<List<ProjectRepository.ConfigValue>> gits =
        repository.settings("^http\\.(.*\\.)?ssl(cainfo|verify)$");
    if (gits.isEmpty()) {
      findings.add(
          KIND.unchecked(
              "git does not give its certificate settings.",
              "Get `git config --list` to work in the folder."));
    }
    for (ProjectRepository.ConfigValue setting : gits.orElse(List.of())) {
      if (setting.key().endsWith("cainfo")) {
        set.add(setting.describe());
        bundle(setting.describe(), agent.path(setting.value()), setting.removal())
            .ifPresent(findings::add);
      } else if (setting.value().matches("(?i)false|no|off|0|")) {
        findings.add(
            KIND.warn(
                setting.describe() + " turns the checking of certificates off.",
                setting.removal() + INSTEAD));
      }
    }
    return KIND.orOk(
        findings,
        set.isEmpty()
            ? "No variable replaces the system's certificates."
            : "Certificates are in place for " + String.join(", ", set) + ".");
  }

  private Optional<DoctorCheck> bundle(String setting, Path file, String removal) {
    return flaw(file)
        .map(flaw ->
            KIND.fail(
                "%s names %s, which %s.".formatted(setting, file, flaw),
                removal + ", or name a file of valid PEM certificates."));
  }

  private Optional<String> flaw(Path file) {
    if (!Files.isRegularFile(file)) {
      return Optional.of(Files.exists(file) ? "is no file" : "does not exist");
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
