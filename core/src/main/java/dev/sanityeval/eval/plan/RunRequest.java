package dev.sanityeval.eval.plan;

import dev.sanityeval.domain.run.AgentOptions;
import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.errors.Problems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One agent, model and reasoning level, as the user asked for it.
 *
 * @param repeats null if it was not given
 * @param batch null unless a batch file asks for it
 */
public record RunRequest(
    RunOptions options, @Nullable Integer repeats, @Nullable BatchSource batch) {
  /**
   * @param where the file's name and the line, for messages
   */
  public record BatchSource(Path file, String where) {}

  /**
   * One request for each position in the comma-separated lists of agents, models and levels. A
   * single value applies to every position, and an empty value means none.
   */
  public static List<RunRequest> split(
      RunOptions options, @Nullable Integer repeats, Problems problems) {
    List<String> agents = items(options.agentName());
    List<String> models = items(options.agent().model());
    List<String> levels = items(options.agent().reasoning());
    int count = Math.max(1, Math.max(agents.size(), Math.max(models.size(), levels.size())));
    boolean mismatched =
        Stream.of(agents, models, levels).anyMatch(list -> list.size() > 1 && list.size() != count);
    if (mismatched) {
      problems.add(
          "--agent, --model and --reasoning pair up by position, so each needs one value or "
              + count
              + ". Repeat a value, or leave a place empty.");
    }
    List<RunRequest> requests = new ArrayList<>();
    for (int i = 0; i < (mismatched ? 1 : count); i++) {
      String name = at(agents, i, true);
      // A model that is given for all agents is not meant for a baseline among them.
      boolean usesModel =
          name == null
              || agents.size() == 1
              || !AgentSettings.BUILT_IN.contains(name.toLowerCase(Locale.ROOT));
      String provider = usesModel ? options.agent().provider() : null;
      AgentOptions agent =
          options.agent().withModel(at(models, i, usesModel), at(levels, i, usesModel), provider);
      requests.add(new RunRequest(options.withAgent(name, agent, options.policy()), repeats, null));
    }
    return requests;
  }

  private static List<String> items(@Nullable String list) {
    return list == null ? List.of() : Stream.of(list.split(",", -1)).map(String::strip).toList();
  }

  private static @Nullable String at(List<String> items, int position, boolean takesShared) {
    if (items.size() > 1) {
      return items.get(position).isEmpty() ? null : items.get(position);
    }
    return takesShared && !items.isEmpty() ? items.getFirst() : null;
  }
}
