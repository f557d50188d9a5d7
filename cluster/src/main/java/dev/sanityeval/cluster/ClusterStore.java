package dev.sanityeval.cluster;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Blake3;
import java.util.Optional;

/**
 * What the machines of a cluster share: a folder, or a bucket. Nothing in it is ever deleted. Each
 * method throws {@link EnvironmentException} if it cannot be reached.
 */
interface ClusterStore {
  /** Every worker writes this file, so that a coordinator can check that it has the same store. */
  String MARKER_FILE = "sanity-store";

  /**
   * @param location a folder, or {@code s3://BUCKET/PREFIX}
   */
  static ClusterStore at(String location, ProcessEnvironment environment) {
    if (location.regionMatches(true, 0, BucketStore.SCHEME, 0, BucketStore.SCHEME.length())) {
      return BucketStore.at(location, environment);
    }
    if (location.isBlank() || location.contains("://")) {
      throw new InputException("--store: must be a folder, or s3://BUCKET/PREFIX.");
    }
    return new FolderStore(environment.path(location));
  }

  /** As {@link #at} takes it. */
  String location();

  Optional<byte[]> get(String name);

  /** Writes atomically. */
  void put(String name, byte[] content);

  /**
   * @return the hash to fetch it by
   */
  default String send(byte[] content) {
    String hash = Blake3.of(content);
    put(nameOf(hash), content);
    return hash;
  }

  default byte[] fetch(String hash) {
    String name = nameOf(hash);
    byte[] content =
        get(name)
            .orElseThrow(
                () -> failure("has no " + name + ". Give every machine the same --store."));
    if (!Blake3.of(content).equals(hash)) {
      throw failure("has a damaged " + name + ". Restore it from a copy, or start a new run.");
    }
    return content;
  }

  default EnvironmentException failure(String what) {
    return new EnvironmentException(
        FailureKind.STORE_FAILED, "the store " + location() + " " + what);
  }

  private String nameOf(String hash) {
    if (!hash.matches("blake3:[0-9a-f]{64}")) {
      throw failure("was asked for something that is not a hash.");
    }
    return hash.replaceFirst("blake3:(..)", "blake3/$1/$1");
  }
}
