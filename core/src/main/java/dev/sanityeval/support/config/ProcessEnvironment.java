package dev.sanityeval.support.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A process's environment variables and working folder. HOME comes from the variables where they
 * have it.
 */
public record ProcessEnvironment(Map<String, String> variables, Path workingDir) {
  /** Nothing can be made below it, even by root. */
  public static final String NO_HOME = "/dev/null/HOME-is-not-set";

  private static final Pattern NETWORK =
      Pattern.compile(
          "(?i)(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE"
              + "|NODE_EXTRA_CA_CERTS");

  /** A variable that is set and not empty. */
  public Optional<String> get(String name) {
    return Optional.ofNullable(variables.get(name)).filter(value -> !value.isEmpty());
  }

  public Map<String, String> matching(Predicate<String> name) {
    Map<String, String> matching = new TreeMap<>(variables);
    matching.keySet().removeIf(name.negate());
    return matching;
  }

  /** The proxy and certificate variables, without which many networks allow no download. */
  public Map<String, String> networkSettings() {
    return matching(NETWORK.asMatchPredicate());
  }

  /** Without HOME it is the account's folder, and for a user with no account {@link #NO_HOME}. */
  public Path home() {
    String ofAccount = System.getProperty("user.home", "");
    return workingDir.resolve(get("HOME").orElse(ofAccount.startsWith("/") ? ofAccount : NO_HOME));
  }

  public Path configFolder() {
    Path base = get("XDG_CONFIG_HOME").map(this::path).orElse(home().resolve(".config"));
    return base.resolve("sanity");
  }

  public Path tempFolder() {
    return path(get("TMPDIR").orElse("/tmp"));
  }

  /** A path as the user typed it: absolute, under {@code ~}, or relative to the working folder. */
  public Path path(String typed) {
    boolean underHome = typed.equals("~") || typed.startsWith("~/");
    return (underHome ? home().resolve("." + typed.substring(1)) : workingDir.resolve(typed))
        .normalize();
  }

  /** A path as messages show it: relative where it lies in the working folder. */
  public String show(Path path) {
    return path.startsWith(workingDir) && !path.equals(workingDir)
        ? workingDir.relativize(path).toString()
        : path.toString();
  }

  /** The program that a shell would run for this command. */
  public Optional<Path> findProgram(String command) {
    return findPrograms(command).findFirst();
  }

  /** Every program of this name, in the order of PATH. */
  public Stream<Path> findPrograms(String command) {
    Stream<Path> candidates =
        command.contains("/")
            ? Stream.of(path(command))
            : Pattern.compile(":")
                .splitAsStream(get("PATH").orElse("/usr/local/bin:/usr/bin:/bin"))
                .map(folder -> path(folder).resolve(command));
    return candidates.filter(file -> Files.isRegularFile(file) && Files.isExecutable(file));
  }

  public ProcessEnvironment in(Path otherWorkingDir) {
    return new ProcessEnvironment(variables, otherWorkingDir);
  }

  /** Leaves out the variables, which hold API keys. */
  @Override
  public String toString() {
    return "the environment in " + workingDir;
  }
}
