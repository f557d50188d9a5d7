package dev.sanityeval.domain.trial;

import dev.sanityeval.support.errors.Wording;
import org.jspecify.annotations.Nullable;

/** The confinement that a trial really had. A limit that was not enforced is null. */
public record Isolation(
    Backend sandbox,
    Network network,
    @Nullable Long memoryBytes,
    @Nullable Integer pids,
    @Nullable Integer cpus,
    @Nullable String image,
    @Nullable String imageDigest) {
  public Isolation(
      Backend sandbox,
      Network network,
      @Nullable Long memoryBytes,
      @Nullable Integer pids,
      @Nullable Integer cpus) {
    this(sandbox, network, memoryBytes, pids, cpus, null, null);
  }

  public Isolation withImage(String name, String digest) {
    return new Isolation(sandbox, network, memoryBytes, pids, cpus, name, digest);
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

  /** What a sandbox can connect to. */
  public enum Network {
    NONE,
    GATEWAY,
    HOST,
    /** The container engine's own network. */
    OPEN
  }
}
