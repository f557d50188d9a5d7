package dev.sanityeval.support.config;

import dev.sanityeval.support.errors.InputException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A value in which {@code ${VAR}} expands to an environment variable when it is used. */
public record EnvTemplate(String text, String where) {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{([A-Za-z_][A-Za-z0-9_]*)}");

  /**
   * @throws InputException naming each variable that is not set
   */
  public String expand(ProcessEnvironment environment) {
    if (variables().contains(SigningKeyPaths.VARIABLE)) {
      throw new InputException(
          "%s: %s is for signing, and is never passed on. Take it out."
              .formatted(where, SigningKeyPaths.VARIABLE));
    }
    List<String> unset =
        variables().stream()
            .filter(name -> !environment.variables().containsKey(name))
            .map(name ->
                "%s: needs the variable %s, which is not set. Export it.".formatted(where, name))
            .toList();
    if (!unset.isEmpty()) {
      throw new InputException(unset);
    }
    return REFERENCE
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(environment.get(found.group(1)).orElse("")));
  }

  /** The names of the variables that it reads. */
  public List<String> variables() {
    return REFERENCE.matcher(text).results().map(found -> found.group(1)).distinct().toList();
  }

  /** Whether it consists only of variable references, with no literal text. */
  boolean isOnlyReferences() {
    return REFERENCE.matcher(text).replaceAll("").isEmpty();
  }
}
