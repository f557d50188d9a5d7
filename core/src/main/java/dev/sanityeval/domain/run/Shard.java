package dev.sanityeval.domain.run;

import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One of several shares of a plan, which run apart and are merged afterwards.
 *
 * @param index from 1
 */
public record Shard(int index, int count) {
  /** The condition under which a shard keeps the hash of all the plan's tasks, in their order. */
  static final String WHOLE = "the list of tasks, or a task's files";

  public static final int MAX = 10_000;

  /** Reads {@code I/N}; null if it has a fault. */
  public static @Nullable Shard parse(String typed, Problems problems) {
    Matcher numbers = Pattern.compile("\\s*(\\d{1,9})\\s*/\\s*(\\d{1,9})\\s*").matcher(typed);
    if (!numbers.matches()) {
      problems.add("--shard", "\"" + typed + "\" is not I/N. For the second of four, write 2/4.");
      return null;
    }
    Shard shard = new Shard(Integer.parseInt(numbers.group(1)), Integer.parseInt(numbers.group(2)));
    if (!shard.exists()) {
      problems.add(
          "--shard",
          "there is no shard %s. I counts from 1 to N, and N is at most %d.".formatted(shard, MAX));
      return null;
    }
    return shard;
  }

  public boolean exists() {
    return index >= 1 && index <= count && count <= MAX;
  }

  /**
   * This shard's share of the trials. They are dealt out in turn, and all agents meet a repeat of a
   * task in the same shard, so that no comparison is between machines.
   */
  public Plan of(Plan whole) {
    return whole.with(config -> {
      List<RunConfig.PlannedTask> all = config.plan();
      long before = (long) (config.repeat() - 1) * all.size();
      Map<String, String> conditions = new TreeMap<>(config.conditions());
      conditions.put(WHOLE, Blake3.of(Json.compact(all)));
      return config.toShard(
          this,
          IntStream.range(0, all.size())
              .filter(task -> (before + task) % count == index - 1)
              .mapToObj(all::get)
              .toList(),
          conditions);
    });
  }

  @Override
  public String toString() {
    return index + "/" + count;
  }
}
