package dev.sanityeval.domain.run;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run records of the rules that it was under. Each hash is null where there was no such
 * thing.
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
  private static final int SHOWN_OF_HASH = 19;

  /** What would hold later trials to other rules. */
  public List<String> changesIn(PolicySnapshot now) {
    return Stream.of(
            Objects.equals(policyHash, now.policyHash) ? "" : "the policy changed",
            Objects.equals(role, now.role) ? "" : "--role changed",
            Objects.equals(hooksHash, now.hooksHash) ? "" : "the hooks changed")
        .filter(change -> !change.isEmpty())
        .toList();
  }

  public List<String> phrases() {
    return Stream.of(
            policy == null ? "" : "policy " + policy,
            role == null ? "" : "role " + role,
            hooksHash == null ? "" : "hooks")
        .filter(phrase -> !phrase.isEmpty())
        .toList();
  }

  /** What a comparison holds side by side. A file's name is left out, since it changes no rule. */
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
    return hash == null ? "none" : hash.substring(0, Math.min(hash.length(), SHOWN_OF_HASH));
  }
}
