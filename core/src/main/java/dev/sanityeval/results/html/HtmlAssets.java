package dev.sanityeval.results.html;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.io.Installation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.text.StringSubstitutor;

/** The templates, styles and scripts that pages are made of. */
public final class HtmlAssets {
  private HtmlAssets() {}

  public static String resource(String name) {
    return Installation.text("page/" + name).orElseThrow();
  }

  /**
   * Fills the {{name}} marks of a template with the parts, and with the style and the content
   * security policy, which lets nothing load but the style and any {@code script} part.
   *
   * @param served whether the script may ask the page's own server
   */
  public static StringSubstitutor filler(String style, Map<String, String> parts, boolean served) {
    String policy =
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src '%s'"
            .formatted(digest(style));
    String script = parts.get("script");
    Map<String, String> all = new HashMap<>(parts);
    all.put("style", style);
    all.put(
        "policy",
        script == null
            ? policy
            : policy
                + "; script-src '"
                + digest(script)
                + "'"
                + (served ? "; connect-src 'self'" : ""));
    return new StringSubstitutor(all, "{{", "}}", '\0').setDisableSubstitutionInValues(true);
  }

  /** The libraries and the components that every page of results has, and then these files. */
  public static String script(String... own) {
    List<String> prism =
        Stream.of(
                "core",
                "clike",
                "c",
                "javascript",
                "typescript",
                "go",
                "rust",
                "java",
                "kotlin",
                "dart",
                "zig",
                "python",
                "bash",
                "json",
                "toml",
                "yaml")
            .map(part -> library("prismjs", "components/prism-" + part + ".min.js"))
            .toList();
    String libraries =
        "/* Prism: MIT licence, copyright Lea Verou. */\nwindow.Prism = { manual: true };\n"
            + String.join("\n", prism)
            + "\n"
            + library("marked", "lib/marked.umd.js");
    Stream<String> files =
        Stream.concat(
            Stream.of(
                "elements.js",
                "address.js",
                "text.js",
                "charts.js",
                "conversation.js",
                "trial.js",
                "results.js"),
            Stream.of(own));
    return files.map(HtmlAssets::resource).collect(joining("\n", libraries + "\n", ""));
  }

  /** A file of a WebJar, in a form that can stand inside a script element. */
  public static String library(String name, String file) {
    String version =
        fromJar("maven/org.webjars.npm/" + name + "/pom.properties")
            .replaceFirst("(?s).*version=(\\S+).*", "$1");
    return fromJar("resources/webjars/%s/%s/%s".formatted(name, version, file))
        .replace("<!--", "\\x3C!--")
        .replaceAll("//# sourceMappingURL.*", "");
  }

  private static String fromJar(String path) {
    try {
      return IOUtils.resourceToString("/META-INF/" + path, UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The hash by which a content security policy allows a style or a script. */
  private static String digest(String text) {
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return "sha256-" + Base64.getEncoder().encodeToString(hash);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
