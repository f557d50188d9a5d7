package dev.sanityeval.cases;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** What one type of assertion looks for, apart from its weight and its negation. */
interface Check {
  Expectation expectation(Footing footing);

  Finding look(Evidence evidence) throws IOException;

  /** False for one whose limits are all for the other mode. */
  default boolean appliesIn(Mode mode) {
    return true;
  }

  default Optional<String> watchedPath() {
    return Optional.empty();
  }

  /** The calls that it looks for. */
  default List<CallPattern> patterns() {
    return List.of();
  }

  /** The two halves of a sentence, around "should" or "should not". */
  record Expectation(String subject, String predicate) {}
}
