package dev.sanityeval.domain.trial;

import dev.sanityeval.support.errors.Wording;
import org.jspecify.annotations.Nullable;

/**
 * The confinement that a trial really had. A limit that was not enforced is null.
 *
 * @param enforcedBy what enforced the memory and process limits
 */
public record Isolation(
    Backend sandbox,
    Network network,
    @Nullable Long memoryBytes,
    @Nullable Integer pids,
    @Nullable Integer cpus,
    @Nullable Long diskBytes,
    @Nullable Enforcer enforcedBy,
    @Nullable String image,
    @Nullable String imageDigest) {
  public Isolation(
      Backend sandbox,
      Network network,
      @Nullable Long memoryBytes,
      @Nullable Integer pids,
      @Nullable Integer cpus,
      long diskBytes,
      @Nullable Enforcer enforcedBy) {
    this(sandbox, network, memoryBytes, pids, cpus, diskBytes, enforcedBy, null, null);
  }

  public Isolation withImage(String name, String digest) {
    return new Isolation(
        sandbox, network, memoryBytes, pids, cpus, diskBytes, enforcedBy, name, digest);
  }

  /** What ran the sandbox. */
  public enum Backend {
    BWRAP,
    DOCKER,
    PODMAN,
    NONE;

    @Override
    public String toString() {
      return Wording.nameOf(this);
    }
  }

  /** How memory and processes are limited. */
  public enum Enforcer {
    CGROUP,
    /** The harness measures them, and kills a sandbox that is over. */
    POLLING
  }

  /** What a sandbox can connect to. */
  public enum Network {
    NONE,
    GATEWAY,
    HOST,
    /** The container engine's own network. */
    OPEN
  }
}
