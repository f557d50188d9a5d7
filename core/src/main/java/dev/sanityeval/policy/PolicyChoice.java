package dev.sanityeval.policy;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.config.Environment;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * {@code --policy} and {@code --role}.
 *
 * @param file an absolute path, or the name of a shipped policy
 */
public record PolicyChoice(@Nullable String file, @Nullable String role) {
  public static final PolicyChoice NONE = new PolicyChoice(null, null);

  /**
   * @param environment what a relative path is taken from
   */
  public static PolicyChoice of(
      @Nullable String typed, @Nullable String role, Environment environment) {
    boolean asIs =
        typed == null
            || (PolicyFile.SHIPPED.contains(typed)
                && !Files.isRegularFile(environment.path(typed)));
    return new PolicyChoice(
        asIs ? typed : environment.path(requireNonNull(typed)).toString(), role);
  }

  /** With the other's value for each that is not given. */
  public PolicyChoice over(PolicyChoice other) {
    return new PolicyChoice(file != null ? file : other.file, role != null ? role : other.role);
  }
}
