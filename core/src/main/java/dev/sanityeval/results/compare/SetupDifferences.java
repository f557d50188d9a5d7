package dev.sanityeval.results.compare;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds what makes a comparison unfair. */
public final class SetupDifferences {
  public static final String TIMEOUT = "The agent's timeout";
  public static final String ATTEMPTS = "The number of attempts";
  public static final String ISOLATION = "The isolation";
  public static final String LEGACY = "The place of the hidden tests";
  public static final String CAPABILITIES = "What the agent was allowed";

  private static final int MAX_NAMED = 5;

  private SetupDifferences() {}

  public static String listed(List<String> items) {
    return items.isEmpty() ? "none" : String.join(", ", items);
  }

  static List<String> among(List<AgentResults> agents) {
    List<String> warnings = new ArrayList<>();
    Map<String, Set<String>> versions = new TreeMap<>();
    Map<String, Set<String>> plannedBy = new TreeMap<>();
    // For each setting, the agents that have each of its values.
    Map<String, Map<String, List<String>>> settings = new TreeMap<>();
    for (AgentResults results : agents) {
      for (Map.Entry<String, String> setting : results.setup().entrySet()) {
        var byValue = settings.computeIfAbsent(setting.getKey(), _ -> new LinkedHashMap<>());
        byValue.computeIfAbsent(setting.getValue(), _ -> new ArrayList<>()).add(results.label());
      }
      for (AgentResults.Outcome outcome : results.outcomes()) {
        plannedBy.computeIfAbsent(outcome.task(), _ -> new HashSet<>()).add(results.label());
        if (!outcome.version().isEmpty()) {
          versions.computeIfAbsent(outcome.task(), _ -> new HashSet<>()).add(outcome.version());
        }
      }
    }
    plannedBy.values().removeIf(labels -> labels.size() == agents.size());
    if (!plannedBy.isEmpty()) {
      warnings.add(
          "The tasks differ: not every run has %s. Each pair is tested on the tasks that it shares."
              .formatted(Wording.list(plannedBy.keySet(), MAX_NAMED)));
    }
    versions.values().removeIf(hashes -> hashes.size() == 1);
    if (agents.stream().map(AgentResults::source).distinct().count() > 1) {
      warnings.add(
          "The harnesses differ. Tasks are paired by name, and a built-in task here is not SanityHarness's of that name.");
    } else if (!versions.isEmpty()) {
      warnings.add(
          "The tasks differ: the runs used different versions of %s."
              .formatted(Wording.list(versions.keySet(), MAX_NAMED)));
    }
    settings.forEach((setting, byValue) -> {
      if (byValue.size() > 1) {
        warnings.add(
            byValue.entrySet().stream()
                .map(entry -> entry.getKey() + " for " + Wording.list(entry.getValue(), 3))
                .collect(joining("; ", setting + " differs: ", ".")));
      }
    });
    return warnings;
  }
}
