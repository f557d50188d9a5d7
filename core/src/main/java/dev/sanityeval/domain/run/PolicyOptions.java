package dev.sanityeval.domain.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sanityeval.support.config.ProcessEnvironment;
import java.nio.file.Files;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code --policy} and {@code --role}. One that was not given is null.
 *
 * @param file an absolute path, or the name of a shipped policy
 */
public record PolicyOptions(
    @JsonProperty("policy_flag") @Nullable String file,
    @JsonProperty("role_flag") @Nullable String role) {
  public static final PolicyOptions NONE = new PolicyOptions(null, null);
  public static final List<String> SHIPPED = List.of("development", "unattended");

  /**
   * @param environment resolves a relative path
   */
  public static PolicyOptions of(
      @Nullable String typed, @Nullable String role, ProcessEnvironment environment) {
    if (typed == null
        || (SHIPPED.contains(typed) && !Files.isRegularFile(environment.path(typed)))) {
      return new PolicyOptions(typed, role);
    }
    return new PolicyOptions(environment.path(typed).toString(), role);
  }

  public static PolicyOptions read(BatchEntry entry) {
    return of(entry.text("policy"), entry.text("role"), entry.environment());
  }

  /** These options, with the other's value for each that was not given. */
  public PolicyOptions over(PolicyOptions other) {
    return new PolicyOptions(file != null ? file : other.file, role != null ? role : other.role);
  }
}
