package dev.sanityeval.support.config;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.support.errors.Wording;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An entry of {@code allow_hosts}.
 *
 * @param host in lower case; {@code *.} before a name matches every subdomain
 * @param port 0 for any
 */
public record HostPattern(String host, int port) {
  private static final Pattern FORM =
      Pattern.compile(
          "((?:\\*\\.)?[a-z0-9_][a-z0-9_.-]{0,252}|\\[[0-9a-f:.]+])(?::([1-9]\\d{0,4}))?");

  static List<HostPattern> read(TomlSection table, String key) {
    List<HostPattern> patterns = new ArrayList<>();
    for (String text : table.texts(key)) {
      Optional<HostPattern> pattern = parse(text);
      if (pattern.isPresent()) {
        patterns.add(pattern.get());
      } else if (text.strip().equals("*")) {
        table.problem(
            key, "cannot hold \"*\". For the whole network, set network = \"unrestricted\".");
      } else {
        table.problem(
            key,
            "has \"%s\", which is not a host. Write example.com, *.example.com or example.com:8443, in ASCII."
                .formatted(Wording.shorten(Secrets.withoutLogins(text), 80)));
      }
    }
    return patterns;
  }

  public static Optional<HostPattern> parse(String text) {
    Matcher parts = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      return Optional.empty();
    }
    int port = Integer.parseInt(requireNonNullElse(parts.group(2), "0"));
    return Optional.of(new HostPattern(normalize(parts.group(1)), port))
        .filter(_ -> port <= 0xffff);
  }

  /** Matches exactly the host and port of a URL. */
  public static HostPattern of(URI url) {
    int defaultPort = "https".equals(url.getScheme()) ? 443 : 80;
    return new HostPattern(
        normalize(url.getHost()), url.getPort() < 0 ? defaultPort : url.getPort());
  }

  public boolean matches(String name, int number) {
    String asked = normalize(name);
    return (port == 0 || port == number)
        && (host.startsWith("*.")
            ? asked.matches("[a-z0-9_][a-z0-9_.-]*") && asked.endsWith(host.substring(1))
            : asked.equals(host));
  }

  private static String normalize(String name) {
    return name.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
  }

  @Override
  public String toString() {
    return port == 0 ? host : host + ":" + port;
  }
}
