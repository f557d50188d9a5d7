package dev.sanityeval.support.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The locations of the key that signs results. They are hidden from every sandbox. */
public final class SigningKeyPaths {
  /** Holds a key, or names a file that does. Its value never goes into a message. */
  public static final String VARIABLE = "SANITY_SIGNING_KEY";

  private SigningKeyPaths() {}

  /** The key that is used, and created if missing, when the variable is not set. */
  public static Path defaultFile(ProcessEnvironment environment) {
    return folder(environment).resolve("key.pem");
  }

  /** The file that the variable names, if it names one that exists. */
  public static Optional<Path> namedFile(ProcessEnvironment environment) {
    try {
      return environment.get(VARIABLE).map(environment::path).filter(Files::exists);
    } catch (InvalidPathException _) {
      return Optional.empty();
    }
  }

  /** Makes the variable's path absolute, because a resumed run changes to its original folder. */
  public static ProcessEnvironment withAbsoluteKeyPath(ProcessEnvironment environment) {
    Map<String, String> variables = new HashMap<>(environment.variables());
    namedFile(environment).ifPresent(file -> variables.put(VARIABLE, file.toString()));
    return new ProcessEnvironment(variables, environment.workingDir());
  }

  /** Creates the default key's folder, accessible only to its owner. */
  public static void makeFolder(ProcessEnvironment environment) throws IOException {
    Files.createDirectories(environment.configFolder());
    Files.createDirectories(
        folder(environment),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  /**
   * The paths to hide. Only what exists can be masked, so the folder is made first: otherwise an
   * agent could read a key that another run makes meanwhile, or plant one of its own.
   */
  public static List<Path> reserve(ProcessEnvironment environment) {
    try {
      makeFolder(environment);
    } catch (IOException _) {
      // Then no key can be made there either, and signing says so.
    }
    return all(environment);
  }

  /** The paths to hide, for a command that must not create any file. */
  public static List<Path> all(ProcessEnvironment environment) {
    return Stream.concat(
            Stream.of(folder(environment), defaultFile(environment)),
            namedFile(environment).stream())
        .toList();
  }

  private static Path folder(ProcessEnvironment environment) {
    return environment.configFolder().resolve("signing");
  }
}
