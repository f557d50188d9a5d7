package dev.sanityeval.results.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.io.Installation;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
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
   */
  public static StringSubstitutor filler(String style, Map<String, String> parts) {
    String policy =
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src '%s'"
            .formatted(digest(style));
    String script = parts.get("script");
    Map<String, String> all = new HashMap<>(parts);
    all.put("style", style);
    all.put("policy", script == null ? policy : policy + "; script-src '" + digest(script) + "'");
    return new StringSubstitutor(all, "{{", "}}", '\0').setDisableSubstitutionInValues(true);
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
