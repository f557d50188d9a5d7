package dev.sanityeval.grading.workspace;

import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * What is new or changed in a workspace and no part of the solution, with the reasons.
 *
 * @param omitted a folder is named once, with a final slash
 * @param mentions those in the solution's files
 */
record LeftBehind(
    SortedMap<String, Omission> omitted,
    Mentions mentions,
    Predicate<String> isCode,
    SolutionLimit limit) {
  private static final int MAX_LISTED = 100;
  private static final int MAX_NAMED = 3;

  static List<String> listOf(Collection<String> paths) {
    List<String> listed = new ArrayList<>(paths.stream().limit(MAX_LISTED).toList());
    if (paths.size() > MAX_LISTED) {
      listed.add("... and " + (paths.size() - MAX_LISTED) + " more");
    }
    return listed;
  }

  List<String> list() {
    return listOf(omitted.keySet());
  }

  LeftBehind with(Map<String, Omission> more) {
    SortedMap<String, Omission> all = new TreeMap<>(omitted);
    all.putAll(more);
    return new LeftBehind(all, mentions, isCode, limit);
  }

  /**
   * One sentence for each reason, with the files that a failed run may have lacked.
   *
   * @param inOutput whether the run's output names a path
   * @param nonePassed whether no public test passed, as when code was mistaken for a test
   */
  List<String> hints(Predicate<String> inOutput, boolean nonePassed) {
    Map<Omission, List<String>> byReason = new EnumMap<>(Omission.class);
    omitted.forEach((path, why) -> {
      boolean folder = path.endsWith("/");
      String name = folder ? path.substring(0, path.length() - 1) : path;
      boolean named = mentions.namesInFull(name) || (!folder && inOutput.test(path));
      boolean suspect =
          switch (why) {
            case NOT_EDITABLE, HOOK, HARMFUL -> true;
            case TOO_LARGE -> named || nonePassed || mentions.couldName(name);
            case TEST_OR_BUILD_FILE, NOT_ADDABLE ->
                named || (isCode.test(name) && (nonePassed || mentions.names(name)));
            case BUILD_PRODUCT, NOT_A_FILE, NOT_NEEDED -> named;
          };
      if (suspect) {
        byReason.computeIfAbsent(why, _ -> new ArrayList<>()).add(path);
      }
    });
    List<String> hints = new ArrayList<>();
    byReason.forEach((why, paths) -> {
      String reason = why.wording + (why == Omission.TOO_LARGE ? " of " + limit.describe() : "");
      hints.add("left behind " + reason + ": " + Wording.list(paths, MAX_NAMED));
    });
    return hints;
  }
}
