package dev.sanityeval.support.config;

import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The host access that the user grants to tasks. A task can request access, but not grant it.
 *
 * @param variables the names of the environment variables that tasks may read
 * @param setupCredentials whether set-up commands get the logins of the user's package registries
 */
public record TaskGrants(boolean network, List<String> variables, boolean setupCredentials) {
  public static final String NETWORK_FIX =
      "To let tasks that ask for it use the network, set task_network = true under [sandbox].";

  private static final Pattern REFERENCE = Pattern.compile("\\$\\{([A-Za-z_]\\w*)(?::-([^}]*))?}");

  static TaskGrants read(TomlSection sandbox) {
    return new TaskGrants(
        sandbox.flag("task_network").orElse(false),
        sandbox.texts("task_env"),
        sandbox.flag("setup_credentials").orElse(false));
  }

  public TaskGrants withSetupCredentials() {
    return new TaskGrants(network, variables, true);
  }

  /** The names of the user's variables that a task's values ask for. */
  public static List<String> askedFor(Collection<String> values) {
    return values.stream()
        .flatMap(value -> REFERENCE.matcher(value).results())
        .map(found -> found.group(1))
        .distinct()
        .toList();
  }

  /**
   * Expands the variable references in a task's values, to the user's variable if it is granted and
   * set, or else to the task's default.
   *
   * @param onUse receives each of the user's values that was used
   * @throws EnvironmentException if there is neither
   */
  public Map<String, String> expand(
      Map<String, String> values, ProcessEnvironment environment, Consumer<String> onUse) {
    Map<String, String> filled = new TreeMap<>(values);
    filled.replaceAll((_, value) ->
        REFERENCE
            .matcher(value)
            .replaceAll(found -> Matcher.quoteReplacement(value(found, environment, onUse))));
    return filled;
  }

  private String value(
      MatchResult reference, ProcessEnvironment environment, Consumer<String> onUse) {
    String name = reference.group(1);
    boolean allowed = variables.contains(name) && !name.equals(SigningKeyPaths.VARIABLE);
    Optional<String> users = environment.get(name).filter(_ -> allowed);
    users.ifPresent(onUse);
    return users
        .or(() -> Optional.ofNullable(reference.group(2)))
        .orElseThrow(() ->
            new EnvironmentException(
                FailureKind.CONSENT_MISSING,
                "The task asks for your variable %s. To hand it to the task and its agent, export it%s."
                    .formatted(name, allowed ? "" : " and list it in task_env under [sandbox]")));
  }
}
