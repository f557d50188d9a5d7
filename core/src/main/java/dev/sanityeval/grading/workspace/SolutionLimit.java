package dev.sanityeval.grading.workspace;

import java.util.Locale;

/** How much a solution may hold. */
record SolutionLimit(int files, long bytes) {
  static final SolutionLimit LISTED = new SolutionLimit(2_000, 16L << 20);
  static final SolutionLimit TREE = new SolutionLimit(20_000, 64L << 20);

  String describe() {
    return String.format(Locale.ROOT, "%,d files or %d MiB", files, bytes >> 20);
  }

  String refusalAt(String path) {
    return "the solution is over the limit of " + describe() + " with " + path;
  }
}
