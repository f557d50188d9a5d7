package dev.sanityeval.results.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.io.Installation;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;

/** The templates, styles and scripts that pages are made of. */
public final class HtmlAssets {
  private HtmlAssets() {}

  public static String resource(String name) {
    return Installation.text("page/" + name).orElseThrow();
  }

  /** The hash by which a content security policy allows a style or a script. */
  public static String digest(String text) {
    try {
      return "sha256-"
          + Base64.getEncoder()
              .encodeToString(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
