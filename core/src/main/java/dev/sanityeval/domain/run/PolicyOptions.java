package dev.sanityeval.domain.run;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.gateway.policy.PolicyFile;
import dev.sanityeval.support.config.ProcessEnvironment;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * {@code --policy} and {@code --role}.
 *
 * @param file an absolute path, or the name of a shipped policy
 */
public record PolicyOptions(@Nullable String file, @Nullable String role) {
  public static final PolicyOptions NONE = new PolicyOptions(null, null);

  /**
   * @param environment what a relative path is taken from
   */
  public static PolicyOptions of(
      @Nullable String typed, @Nullable String role, ProcessEnvironment environment) {
    boolean asIs =
        typed == null
            || (PolicyFile.SHIPPED.contains(typed)
                && !Files.isRegularFile(environment.path(typed)));
    return new PolicyOptions(
        asIs ? typed : environment.path(requireNonNull(typed)).toString(), role);
  }

  /** With the other's value for each that is not given. */
  public PolicyOptions over(PolicyOptions other) {
    return new PolicyOptions(file != null ? file : other.file, role != null ? role : other.role);
  }
}
