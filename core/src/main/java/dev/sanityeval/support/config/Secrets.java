package dev.sanityeval.support.config;

import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Recognizes secrets in settings by their names. */
public final class Secrets {
  private static final Pattern NAME =
      Pattern.compile("(?i)key|token(?!s)|secret|passw|credential|auth(?!or\\b)");
  private static final Pattern URL_LOGIN = Pattern.compile("://[^/@\\s]*@");

  private static final Pattern PART =
      Pattern.compile("(?:^--?|[?&])([\\w-]++)=([^&\\s]++)|://[^/:@\\s]*+:([^/@\\s]++)@");

  private Secrets() {}

  public static boolean isSecretName(String name) {
    return NAME.matcher(name).find();
  }

  /**
   * Finds likely secrets in another program's settings: values of secret-looking keys and flags,
   * and passwords or keys in URLs.
   */
  public static Stream<String> within(String name, JsonNode node) {
    if (node.isObject()) {
      return node.propertyStream().flatMap(field -> within(field.getKey(), field.getValue()));
    }
    if (node.isArray()) {
      return IntStream.range(0, node.size())
          .boxed()
          .flatMap(i ->
              within(
                  node.path(i - 1).asString("").matches("-[\\w-]+")
                      ? node.path(i - 1).asString()
                      : name,
                  node.path(i)));
    }
    String text = node.asString("");
    Stream<String> parts =
        PART.matcher(text)
            .results()
            .filter(found -> found.group(1) == null || isSecretName(found.group(1)))
            .map(found -> found.group(found.group(1) == null ? 3 : 2));
    return isSecretName(name) ? Stream.of(text.replaceFirst("^(Bearer|Basic) ", "")) : parts;
  }

  /** The text without the {@code user:password@} of any address in it. */
  public static String withoutLogins(String text) {
    return URL_LOGIN.matcher(text).replaceAll("://");
  }
}
