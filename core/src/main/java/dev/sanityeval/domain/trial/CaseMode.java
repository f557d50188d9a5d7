package dev.sanityeval.domain.trial;

import dev.sanityeval.support.config.ConfigNode;
import dev.sanityeval.support.errors.Wording;
import java.util.List;
import java.util.Set;

/** Who answers the agent in a case. */
public enum CaseMode {
  /** A script or a recording. */
  MOCK,
  LIVE;

  /** Reads a {@code mode} key. */
  public static Set<CaseMode> read(ConfigNode mode) {
    return switch (mode.choice(List.of("mock", "live", "both")).orElse("both")) {
      case "mock" -> Set.of(MOCK);
      case "live" -> Set.of(LIVE);
      default -> Set.of(MOCK, LIVE);
    };
  }

  public CaseMode other() {
    return this == MOCK ? LIVE : MOCK;
  }

  public String label() {
    return Wording.nameOf(this);
  }
}
