package dev.sanityeval.cases;

import dev.sanityeval.config.Yaml;
import dev.sanityeval.problem.Wording;
import java.util.List;
import java.util.Set;

/** Who answers the agent in a case. */
public enum Mode {
  /** A script or a recording. */
  MOCK,
  LIVE;

  /** Reads a {@code mode} key. */
  static Set<Mode> read(Yaml mode) {
    return switch (mode.choice(List.of("mock", "live", "both")).orElse("both")) {
      case "mock" -> Set.of(MOCK);
      case "live" -> Set.of(LIVE);
      default -> Set.of(MOCK, LIVE);
    };
  }

  public Mode other() {
    return this == MOCK ? LIVE : MOCK;
  }

  public String label() {
    return Wording.nameOf(this);
  }
}
