package dev.sanityeval.results.attest;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.SigningKeyPaths;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.TextFiles;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/** Finds the user's signing key, or makes one. */
final class Keyring {
  private static final String HOW_TO_MAKE = "`openssl genpkey -algorithm ed25519` makes one.";

  private final ProcessEnvironment environment;
  private final Notices notices;
  private final Optional<SigningKey> given;

  /** Reads the key that the environment variable gives, and writes nothing. */
  Keyring(ProcessEnvironment environment, Notices notices, Problems problems) {
    this.environment = environment;
    this.notices = notices;
    Optional<String> value = environment.get(SigningKeyPaths.VARIABLE);
    given = value.flatMap(text -> problems.attempt(() -> given(text, environment)));
  }

  private static SigningKey given(String value, ProcessEnvironment environment) {
    Optional<Path> file = SigningKeyPaths.namedFile(environment);
    // The value may be a mangled key, so only the name of a file that exists is ever shown.
    String name =
        SigningKeyPaths.VARIABLE + file.map(path -> ": " + environment.show(path)).orElse("");
    String problem =
        file.isPresent()
            ? "is not an unencrypted Ed25519 private key in PEM."
            : "neither names a file nor holds an unencrypted Ed25519 private key in PEM.";
    return SigningKey.parse(file.map(path -> TextFiles.read(path, name)).orElse(value))
        .orElseThrow(() -> new InputException(name + ": " + problem + " " + HOW_TO_MAKE));
  }

  /**
   * Empty, after a warning, if no key can be read or made: a finished run is worth more than a
   * signature.
   */
  synchronized Optional<SigningKey> key() {
    if (given.isPresent()) {
      return given;
    }
    Path file = SigningKeyPaths.defaultFile(environment);
    try {
      if (!Files.exists(file, NOFOLLOW_LINKS)) {
        make(file);
      }
      Optional<SigningKey> key =
          Files.isRegularFile(file)
              ? SigningKey.parse(TextFiles.read(file, file.toString()))
              : Optional.empty();
      return key.or(
          () -> unsigned(file + " is not an Ed25519 private key", "Restore or delete it"));
    } catch (IOException e) {
      return unsigned("no key can be saved (" + Wording.describe(e) + ")", "Make that writable");
    } catch (InputException e) {
      return unsigned("the key cannot be read (" + e.getMessage() + ")", "Restore or delete it");
    }
  }

  private Optional<SigningKey> unsigned(String why, String fix) {
    notices.warn(
        "the run is unsigned, because %s. %s, or set %s; then `sanity eval --resume` signs it."
            .formatted(why, fix, SigningKeyPaths.VARIABLE));
    return Optional.empty();
  }

  private void make(Path file) throws IOException {
    SigningKeyPaths.makeFolder(environment);
    SigningKey key = SigningKey.generate();
    Path draft = file.resolveSibling("." + UUID.randomUUID() + ".pem");
    try {
      DurableFiles.writePrivate(draft, key.privatePem());
      // Unlike a rename, a link never replaces a file: of two runs, the first one's key stays.
      Files.createLink(file, draft);
    } catch (FileAlreadyExistsException _) {
      return;
    } finally {
      Files.deleteIfExists(draft);
    }
    DurableFiles.sync(requireNonNull(file.getParent()));
    notices.info(
        "Made a signing key, %s. Give its fingerprint to those who check your results:\n  %s"
            .formatted(file, key.fingerprint()));
  }
}
