package dev.sanityeval.results.attest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.results.attest.Verification.Kind;
import dev.sanityeval.support.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The signature of a run, in two files that openssl can check. The attestation lists the public key
 * like any other file, so a signed run that loses either file does not pass for an unsigned one.
 */
final class SignatureFiles {
  /** Base64 of the Ed25519 signature of the bytes of the attestation. */
  static final String SIGNATURE = "attestation.sig";

  static final String PUBLIC_KEY = "signer.pem";

  private static final int MAX_BYTES = 4096;

  private SignatureFiles() {}

  /**
   * Call before attesting. Deletes an earlier signature, and writes the new signer's public key.
   */
  static void prepare(Path folder, Optional<SigningKey> key) throws IOException {
    for (String name : List.of(SIGNATURE, PUBLIC_KEY)) {
      Files.deleteIfExists(folder.resolve(name));
      Files.deleteIfExists(folder.resolve("." + name + ".partial"));
    }
    if (key.isPresent()) {
      DurableFiles.write(folder.resolve(PUBLIC_KEY), key.get().publicPem());
    }
  }

  static void sign(Path folder, byte[] attestation, SigningKey key) throws IOException {
    DurableFiles.write(
        folder.resolve(SIGNATURE),
        Base64.getEncoder().encodeToString(key.sign(attestation)) + "\n");
  }

  /** Whose key is in the folder, whether or not the signature is valid. */
  static Optional<KeyFingerprint> namedSigner(Path folder) throws IOException {
    return publicKey(folder).map(KeyFingerprint::of);
  }

  /**
   * @param pinned the only signer to accept, if the user named one
   * @return who signed these bytes; empty unless the signature is valid
   */
  static Optional<KeyFingerprint> check(
      Path folder, byte[] attestation, @Nullable KeyFingerprint pinned, VerificationLog log)
      throws IOException {
    boolean hasSignature = Files.exists(folder.resolve(SIGNATURE), NOFOLLOW_LINKS);
    Optional<PublicKey> key = publicKey(folder);
    if (!hasSignature && !Files.exists(folder.resolve(PUBLIC_KEY), NOFOLLOW_LINKS)) {
      if (pinned == null) {
        log.note("The run is not signed, so nothing shows who made it.");
      } else {
        log.found(
            SIGNATURE, Kind.UNSIGNED, "the run is not signed, and --signer asks for " + pinned);
      }
    } else if (!hasSignature) {
      log.found(SIGNATURE, Kind.MISSING, PUBLIC_KEY + " says that the run was signed");
    } else if (key.isEmpty()) {
      log.found(SIGNATURE, Kind.BAD_SIGNATURE, "there is no Ed25519 public key in " + PUBLIC_KEY);
    } else if (!isValid(text(folder, SIGNATURE), attestation, key.get())) {
      String detail = "the key in " + PUBLIC_KEY + " did not sign this " + Attestation.FILE;
      log.found(SIGNATURE, Kind.BAD_SIGNATURE, detail);
    } else {
      KeyFingerprint signer = KeyFingerprint.of(key.get());
      if (pinned != null && !pinned.equals(signer)) {
        String detail = "signed by " + signer + ", and --signer asks for " + pinned;
        log.found(SIGNATURE, Kind.OTHER_SIGNER, detail);
      }
      return Optional.of(signer);
    }
    return Optional.empty();
  }

  private static boolean isValid(String base64, byte[] message, PublicKey key) {
    try {
      Signature signature = Signature.getInstance(SigningKey.ALGORITHM);
      signature.initVerify(key);
      signature.update(message);
      return signature.verify(Base64.getDecoder().decode(base64.strip()));
    } catch (GeneralSecurityException | IllegalArgumentException _) {
      return false;
    }
  }

  private static Optional<PublicKey> publicKey(Path folder) throws IOException {
    try {
      X509EncodedKeySpec spec = new X509EncodedKeySpec(Pem.PUBLIC.decode(text(folder, PUBLIC_KEY)));
      return Optional.of(KeyFactory.getInstance(SigningKey.ALGORITHM).generatePublic(spec));
    } catch (GeneralSecurityException | IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  private static String text(Path folder, String name) throws IOException {
    Path file = folder.resolve(name);
    return file.toFile().length() > MAX_BYTES
        ? ""
        : RunStore.readBytes(file).map(bytes -> new String(bytes, UTF_8)).orElse("");
  }
}
