package dev.sanityeval.support.config;

import java.util.Optional;
import java.util.stream.Stream;

/** What {@code --sandbox} and {@code sandbox.backend} choose between. */
public enum SandboxKind {
  /** The first of the others that works. */
  AUTO,
  BWRAP,
  DOCKER,
  PODMAN;

  public static Optional<SandboxKind> named(String typed) {
    return Stream.of(values()).filter(kind -> kind.name().equalsIgnoreCase(typed)).findFirst();
  }

  public boolean isEngine() {
    return this == DOCKER || this == PODMAN;
  }
}
