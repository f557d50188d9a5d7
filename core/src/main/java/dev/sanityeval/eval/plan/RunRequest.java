package dev.sanityeval.eval.plan;

import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Problems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One agent, model and reasoning level, as the user asked for it.
 *
 * @param repeats null if it was not given
 * @param where the place in a batch file that asks for it; empty for flags
 */
public record RunRequest(RunOptions options, @Nullable Integer repeats, String where) {
  /**
   * One order for each place in the comma lists of agents, models and levels. A single value counts
   * for all places, and an empty one for none.
   */
  public static List<RunRequest> split(
      RunOptions options, @Nullable Integer repeats, Problems problems) {
    List<String> agents = items(options.agent());
    List<String> models = items(options.model());
    List<String> levels = items(options.reasoning());
    int count = Math.max(1, Math.max(agents.size(), Math.max(models.size(), levels.size())));
    boolean mismatched =
        Stream.of(agents, models, levels).anyMatch(list -> list.size() > 1 && list.size() != count);
    if (mismatched) {
      problems.add(
          "--agent, --model and --reasoning pair up by position, so each needs one value or "
              + count
              + ". Repeat a value, or leave a place empty.");
    }
    if (count == 1 || mismatched) {
      return List.of(
          new RunRequest(
              options.forAgent(first(agents), first(models), first(levels), options.provider()),
              repeats,
              ""));
    }
    List<RunRequest> requests = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String agent = at(agents, i, true);
      // What is said of all agents is not meant for a baseline among them.
      boolean usesModel =
          agent == null
              || agents.size() == 1
              || !AgentSettings.OWN.contains(agent.toLowerCase(Locale.ROOT));
      requests.add(
          new RunRequest(
              options.forAgent(
                  agent,
                  at(models, i, usesModel),
                  at(levels, i, usesModel),
                  usesModel ? options.provider() : null),
              repeats,
              ""));
    }
    return requests;
  }

  private static List<String> items(@Nullable String list) {
    return list == null ? List.of() : Stream.of(list.split(",", -1)).map(String::strip).toList();
  }

  private static @Nullable String first(List<String> items) {
    return items.isEmpty() ? null : items.getFirst();
  }

  private static @Nullable String at(List<String> items, int place, boolean takesShared) {
    if (items.size() > 1) {
      return items.get(place).isEmpty() ? null : items.get(place);
    }
    return takesShared ? first(items) : null;
  }

  Optional<Path> batchFile(ProcessEnvironment environment) {
    return Optional.of(where)
        .filter(place -> !place.isEmpty())
        .map(place -> environment.path(place.replaceFirst(":\\d+$", "")));
  }
}
