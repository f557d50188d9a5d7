package dev.sanityeval.domain.run;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.errors.Problems;
import org.jspecify.annotations.Nullable;

/**
 * The options that decide when a plan's trials start. They change no trial's result, so a resumed
 * run may change them. One that was not given is null. Each is a field of run-config.json.
 */
public record ScheduleOptions(
    @Nullable Integer parallel, @JsonProperty("run_caps") SpendingCaps caps) {
  public static final int MAX_PARALLEL = 512;

  /** What applies where neither a flag nor a batch file gives a value. */
  public static ScheduleOptions defaults(Settings settings) {
    return new ScheduleOptions(1, settings.runCaps());
  }

  public static ScheduleOptions read(BatchEntry entry) {
    return new ScheduleOptions(
        entry.defaultNumber("parallel"), SpendingCaps.read(entry.defaults(), "max_"));
  }

  /** These options, with the other's value for each that was not given. */
  public ScheduleOptions over(ScheduleOptions other) {
    return new ScheduleOptions(parallel != null ? parallel : other.parallel, caps.over(other.caps));
  }

  public int trialsAtATime() {
    return requireNonNullElse(parallel, 1);
  }

  public void check(Problems problems) {
    checkParallel(trialsAtATime(), problems);
  }

  public static void checkParallel(int parallel, Problems problems) {
    if (parallel < 1 || parallel > MAX_PARALLEL) {
      problems.add("--parallel", "must be from 1 to " + MAX_PARALLEL + ".");
    }
  }
}
