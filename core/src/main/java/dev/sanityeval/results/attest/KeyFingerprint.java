package dev.sanityeval.results.attest;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;

/** The name of a signer: the SHA-256 of its public key in DER, which openssl can compute. */
public record KeyFingerprint(String hex) {
  private static final String PREFIX = "sha256:";

  static KeyFingerprint of(PublicKey key) {
    try {
      return new KeyFingerprint(
          HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(key.getEncoded())));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Empty unless it has all 64 digits, because anyone can generate a key that matches a prefix. */
  public static Optional<KeyFingerprint> parse(String typed) {
    String hex = typed.strip().toLowerCase(Locale.ROOT).replaceFirst("^" + PREFIX, "");
    return Optional.of(new KeyFingerprint(hex)).filter(_ -> hex.matches("[0-9a-f]{64}"));
  }

  @Override
  public String toString() {
    return PREFIX + hex;
  }
}
