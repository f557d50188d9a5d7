package dev.sanityeval.results.attest;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.NamedParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Optional;

/** An Ed25519 private key with its public half. */
final class SigningKey {
  static final String ALGORITHM = "Ed25519";

  private final KeyPair pair;

  private SigningKey(SecureRandom source) {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance(ALGORITHM);
      generator.initialize(NamedParameterSpec.ED25519, source);
      pair = generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static SigningKey generate() {
    return new SigningKey(new SecureRandom());
  }

  /** Empty unless the text is an unencrypted Ed25519 key in PKCS #8. */
  static Optional<SigningKey> parse(String text) {
    try {
      PKCS8EncodedKeySpec spec = new PKCS8EncodedKeySpec(Pem.PRIVATE.decode(text));
      EdECPrivateKey key = (EdECPrivateKey) KeyFactory.getInstance(ALGORITHM).generatePrivate(spec);
      return key.getBytes().map(seed -> new SigningKey(new FixedSeed(seed)));
    } catch (GeneralSecurityException | IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  /** The JDK derives a public key only while it generates a pair, so it is given the old seed. */
  private static final class FixedSeed extends SecureRandom {
    private static final long serialVersionUID = 1;

    private final byte[] seed;

    FixedSeed(byte[] seed) {
      this.seed = seed;
    }

    @Override
    public void nextBytes(byte[] bytes) {
      System.arraycopy(seed, 0, bytes, 0, bytes.length);
    }
  }

  byte[] sign(byte[] message) {
    try {
      Signature signature = Signature.getInstance(ALGORITHM);
      signature.initSign(pair.getPrivate());
      signature.update(message);
      return signature.sign();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  KeyFingerprint fingerprint() {
    return KeyFingerprint.of(pair.getPublic());
  }

  String publicPem() {
    return Pem.PUBLIC.encode(pair.getPublic().getEncoded());
  }

  String privatePem() {
    return Pem.PRIVATE.encode(pair.getPrivate().getEncoded());
  }
}
