package dev.sanityeval.environment.toolchain;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The user's settings for package registries, as one set-up command gets them. */
final class RegistrySettings {
  private static final List<String> CERTIFICATE_BUNDLES =
      List.of("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt");

  /** As in .npmrc and in Maven's settings.xml. */
  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\{(?:env\\.)?([A-Za-z_]\\w*)[^}]*}");

  private final ProcessEnvironment environment;
  private final boolean withLogins;
  private final Path copies;
  private final Map<String, String> variables;
  private final List<Mount> mounts = new ArrayList<>();
  private final RegistryLogins logins = new RegistryLogins();
  private boolean withheld;

  /**
   * @param copies an empty folder, which the caller deletes after the set-up
   */
  RegistrySettings(
      ProcessEnvironment environment, Toolchain.Online online, boolean withLogins, Path copies)
      throws IOException {
    this.environment = environment;
    this.withLogins = withLogins;
    this.copies = copies;
    variables = environment.matching(name -> isListed(name, online.passVariables()));
    Map<String, String> reserved =
        environment.matching(name -> isListed(name, online.privateVariables()));
    for (String name : online.passFiles()) {
      pass(name, false);
    }
    for (String name : online.privateFiles()) {
      pass(name, true);
    }
    Map<String, String> network = environment.networkSettings();
    if (withLogins) {
      variables.putAll(reserved);
      variables.putAll(network);
      variables.forEach(logins::findInVariable);
    } else {
      withheld |= variables.keySet().removeIf(Secrets::isSecretName) || !reserved.isEmpty();
      variables.putAll(network);
      withheld |=
          variables.values().stream()
              .anyMatch(value -> !Secrets.withoutLogins(value).equals(value));
      variables.replaceAll((_, value) -> Secrets.withoutLogins(value));
    }
    addSystemCertificates(variables);
    mounts.addAll(certificates());
  }

  private static boolean isListed(String name, List<String> patterns) {
    return patterns.stream()
        .anyMatch(pattern -> name.matches("(?i)\\Q" + pattern.replace("*", "\\E.*\\Q") + "\\E"));
  }

  private void pass(String name, boolean isPrivate) throws IOException {
    Path file = environment.home().resolve(name);
    for (Path child : isPrivate ? FileOps.children(file) : List.<Path>of()) {
      pass(name + "/" + FileOps.name(child), true);
    }
    if (!Files.isRegularFile(file)) {
      return;
    }
    String text = TextFiles.read(file, file.toString());
    if (withLogins) {
      logins.findIn(
          REFERENCE
              .matcher(text)
              .replaceAll(found -> Matcher.quoteReplacement(passVariable(found.group(1)))));
    } else {
      String open =
          text.lines()
              .filter(line -> !Secrets.isSecretName(line.split("=", 2)[0]))
              .map(line -> Secrets.withoutLogins(line) + "\n")
              .collect(joining());
      withheld |= isPrivate || !open.lines().toList().equals(text.lines().toList());
      if (isPrivate) {
        return;
      }
      text = open;
    }
    Path copy = Files.writeString(copies.resolve(Integer.toString(mounts.size())), text);
    mounts.add(new Mount.Bind(copy, Sandbox.HOME + "/" + name, false));
  }

  /** Passes on a variable that a settings file refers to, and returns its value. */
  private String passVariable(String name) {
    Optional<String> value =
        environment.get(name).filter(_ -> !Set.of("HOME", "PATH").contains(name));
    value.ifPresent(text -> variables.put(name, text));
    return value.orElse("");
  }

  /** conda's programs have their own root certificates, and would miss the system's. */
  static void addSystemCertificates(Map<String, String> variables) {
    CERTIFICATE_BUNDLES.stream()
        .filter(bundle -> Files.exists(Path.of(bundle)))
        .forEach(bundle -> {
          variables.putIfAbsent("SSL_CERT_FILE", bundle);
          variables.putIfAbsent("NODE_EXTRA_CA_CERTS", bundle);
        });
  }

  private List<Mount.Bind> certificates() {
    return variables.entrySet().stream()
        .filter(variable -> variable.getKey().matches(".*(CERT|CA_BUNDLE).*"))
        .map(variable -> Path.of(variable.getValue()))
        .filter(path -> path.isAbsolute() && !path.startsWith("/etc/ssl/certs"))
        .filter(path -> !CERTIFICATE_BUNDLES.contains(path.toString()) && Files.exists(path))
        .map(path -> new Mount.Bind(FileOps.real(path), path.toString(), false))
        .toList();
  }

  Map<String, String> variables() {
    return variables;
  }

  List<Mount> mounts() {
    return mounts;
  }

  RegistryLogins logins() {
    return logins;
  }

  /** A set-up's failure with no login in its log, and with the fix if it may have needed one. */
  EnvironmentException explain(EnvironmentException e) {
    String advice =
        withheld
            ? " It got none of your registry logins. If it needs them, and you trust the task, set setup_credentials = true under [sandbox]."
            : "";
    return new EnvironmentException(
        e.kind(), e.getMessage() + advice, logins.redact(e.log()), e.detail());
  }
}
