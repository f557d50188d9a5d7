package dev.sanityeval.eval.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * plan.json, in the parent of the runs of a plan that has several agents or repeats. It is written
 * once, after each run has its folder.
 */
public record PlanFile(int formatVersion, List<Member> runs) {
  public static final String FILE = "plan.json";

  /**
   * @param folder its name in the parent
   * @param repeat from 1
   */
  public record Member(
      String folder,
      String agent,
      @Nullable String model,
      @Nullable String reasoning,
      int repeat) {}
}
