package dev.sanityeval.support.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.errors.InputException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The user's proxy variables, which the gateway uses for outgoing connections. */
public record Proxies(ProcessEnvironment environment) {
  private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d+){3}|\\[::1]");

  /**
   * An HTTP proxy.
   *
   * @param authorization the value of Proxy-Authorization
   */
  public record Proxy(String host, int port, Optional<String> authorization) {
    @Override
    public String toString() {
      return host + ":" + port;
    }
  }

  public static boolean isLoopback(String host) {
    return LOOPBACK.matcher(host).matches();
  }

  /**
   * The proxy for a host; none for this machine itself, and for those in {@code no_proxy}.
   *
   * @throws InputException if that proxy is not one that the gateway can use
   */
  public Optional<Proxy> proxyFor(boolean secure, String host, int port) {
    if (isLoopback(host) || isExempt(host, port)) {
      return Optional.empty();
    }
    return variable(secure ? "https_proxy" : "http_proxy")
        .or(() -> variable("all_proxy"))
        .map(this::parse);
  }

  private Optional<String> variable(String name) {
    return Stream.of(name, name.toUpperCase(Locale.ROOT))
        .filter(spelling -> environment.get(spelling).isPresent())
        .findFirst();
  }

  private boolean isExempt(String host, int port) {
    String list = variable("no_proxy").flatMap(environment::get).orElse("");
    return Pattern.compile("[,\\s]+")
        .splitAsStream(list)
        .map(entry -> entry.replaceFirst("^\\*?\\.", ""))
        .anyMatch(entry ->
            entry.equals("*")
                || isInCidrBlock(host, entry)
                || Stream.of(entry, "*." + entry)
                    .flatMap(text -> HostPattern.parse(text).stream())
                    .anyMatch(pattern -> pattern.matches(host, port)));
  }

  /** For an entry such as 10.0.0.0/8. */
  private static boolean isInCidrBlock(String host, String entry) {
    String address = "\\d{1,3}(\\.\\d{1,3}){3}";
    if (!host.matches(address) || !entry.matches(address + "/([12]?\\d|3[0-2])")) {
      return false;
    }
    String[] block = entry.split("/", 2);
    int hostBits = 32 - Integer.parseInt(block[1]);
    return number(host) >> hostBits == number(block[0]) >> hostBits;
  }

  private static long number(String address) {
    return Stream.of(address.split("\\.", -1))
        .mapToLong(Long::parseLong)
        .reduce(0, (high, low) -> high << 8 | low);
  }

  private Proxy parse(String variable) {
    String text = environment.get(variable).orElseThrow().strip();
    try {
      URI url = new URI(text.contains("://") ? text : "http://" + text);
      if ("http".equalsIgnoreCase(url.getScheme()) && url.getHost() != null) {
        Optional<String> login =
            Optional.ofNullable(url.getUserInfo())
                .map(user -> "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8)));
        return new Proxy(url.getHost(), url.getPort() < 0 ? 80 : url.getPort(), login);
      }
    } catch (URISyntaxException _) {
      // Reported below, without the text, which may hold a password.
    }
    throw new InputException(
        variable
            + ": the gateway can use only a proxy of the form http://[USER:PASSWORD@]HOST:PORT. Set that, or put the host in no_proxy.");
  }
}
