package dev.sanityeval.domain.run;

import dev.sanityeval.support.errors.Problems;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One of several parts of a plan, which run separately and are merged afterwards.
 *
 * @param index from 1
 */
public record Shard(int index, int count) {

  public static final int MAX = 10_000;

  /** Reads {@code I/N}; null if it is invalid. */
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
   * This shard's tasks in one repeat. Tasks go to the shards round-robin. Every agent runs a repeat
   * of a task in the same shard, so that no comparison is between machines.
   */
  <T> List<T> select(List<T> tasks, int repeat) {
    long before = (long) (repeat - 1) * tasks.size();
    return IntStream.range(0, tasks.size())
        .filter(task -> (before + task) % count == index - 1)
        .mapToObj(tasks::get)
        .toList();
  }

  @Override
  public String toString() {
    return index + "/" + count;
  }
}
