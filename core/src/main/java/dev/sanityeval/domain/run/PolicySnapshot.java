package dev.sanityeval.domain.run;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The policy, role and hooks that a run was under. A hash is null if the run had no such thing.
 *
 * @param policy the name of its file, with no folder
 * @param configHash of the settings that the user's files gave, with secrets masked
 */
public record PolicySnapshot(
    @Nullable String policy,
    @Nullable String role,
    @Nullable String policyHash,
    @Nullable String hooksHash,
    @Nullable String configHash) {
  public static final PolicySnapshot NONE = new PolicySnapshot(null, null, null, null, null);
  private static final int SHORT_HASH_LENGTH = 19;

  /** The configuration's hash is left out: it also covers settings that may change on resume. */
  void compare(PolicySnapshot now, RunChanges changes) {
    changes.compareWithoutValues("the policy", policyHash, now.policyHash);
    changes.compareWithoutValues("--role", role, now.role);
    changes.compareWithoutValues("the hooks", hooksHash, now.hooksHash);
  }

  public List<String> phrases() {
    return Stream.of(
            policy == null ? "" : "policy " + policy,
            role == null ? "" : "role " + role,
            hooksHash == null ? "" : "hooks")
        .filter(phrase -> !phrase.isEmpty())
        .toList();
  }

  /**
   * What {@code compare} checks for differences. A file's name is left out, since it changes no
   * rule.
   */
  public Map<String, String> terms() {
    return Map.of(
        "The policy",
        brief(policyHash),
        "The role",
        role == null ? "none" : role,
        "The set of hooks",
        brief(hooksHash));
  }

  private static String brief(@Nullable String hash) {
    return hash == null ? "none" : hash.substring(0, Math.min(hash.length(), SHORT_HASH_LENGTH));
  }
}
