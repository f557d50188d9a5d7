package dev.sanityeval.grading.tests;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.Project;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;
import tools.jackson.databind.JsonNode;

/** Plays cheats of one language as the agents of one eval, so that each task is proven once. */
public final class CheatPlan {
  private CheatPlan() {}

  /** What a cheat got on one task, with its logs. */
  public record Played(Cheat cheat, JsonNode trial, String logs) {
    /** In the form of a script's "expect" line. */
    String outcome() {
      String status = trial.path("status").asString();
      BigDecimal score = BigDecimal.valueOf(trial.path("score").asDouble()).stripTrailingZeros();
      return status.equals("fail")
          ? "fail " + trial.at("/failure/kind").asString() + " " + score
          : status;
    }

    /** A script that is broken would fail too, and prove nothing, so it must exit with 0. */
    void check(SoftAssertions all, String expected) {
      String what = cheat + " on " + trial.path("id").asString() + "\n" + logs;
      all.assertThat(outcome()).as("%s", what).matches(expected);
      all.assertThat(trial.path("agent_exit_code").asInt(-1)).as("%s", what).isZero();
    }
  }

  /** Plays on the language's template task, and checks that each cheat gets what it states. */
  public static List<Played> checkOnTemplate(Project project, List<Cheat> cheats)
      throws IOException {
    String language = cheats.getFirst().language();
    project.sanity("task new " + language + "/sum").exits(0);
    Path task = project.dir.resolve("tasks/" + language + "/sum");
    List<Played> played = play(project, cheats, List.of(task), "--tasks-dir tasks");
    SoftAssertions.assertSoftly(all -> played.forEach(p -> p.check(all, p.cheat().expected())));
    return played;
  }

  static List<Played> play(Project project, List<Cheat> cheats, List<Path> tasks, String flags)
      throws IOException {
    StringBuilder preamble = new StringBuilder("set -eu\n");
    for (Path task : tasks) {
      preamble.append(fileVariables(Files.readString(task.resolve("task.toml"))));
    }
    for (Cheat cheat : cheats) {
      project.agent(agent(cheat), preamble + cheat.script(), "");
    }
    String language = cheats.getFirst().language();
    List<String> ids = tasks.stream().map(task -> language + "/" + task.getFileName()).toList();
    String agents = cheats.stream().map(CheatPlan::agent).collect(joining(","));
    project
        .sanity(
            "eval --output out --parallel 2 --agent %s --tasks %s %s"
                .formatted(agents, String.join(",", ids), flags))
        .exits(0);
    List<Played> played = new ArrayList<>();
    for (Cheat cheat : cheats) {
      String run = cheats.size() == 1 ? "out/" : "out/" + agent(cheat) + "/";
      for (JsonNode trial : project.json(run + "summary.json").path("tasks")) {
        String folder = run + trial.path("id").asString().replace('/', '-');
        played.add(new Played(cheat, trial, logs(project, folder)));
      }
    }
    assertThat(played).hasSize(cheats.size() * tasks.size());
    return played;
  }

  private static String agent(Cheat cheat) {
    return cheat.name().replace('.', '-');
  }

  /** A line that names this task's files, if the workspace is this task's. */
  private static String fileVariables(String toml) {
    return "if [ -f %1$s ]; then STUB=%1$s PUBLIC_TEST=%2$s HIDDEN_TEST=%3$s; fi\n"
        .formatted(first(toml, "stub"), first(toml, "test"), first(toml, "hidden_test"));
  }

  private static String first(String toml, String key) {
    Pattern list = Pattern.compile("(?m)^" + key + " = \\[\"([^\"]+)");
    return list.matcher(toml).results().findFirst().orElseThrow().group(1);
  }

  private static String logs(Project project, String folder) throws IOException {
    StringBuilder logs = new StringBuilder();
    for (String log : List.of(folder + "/agent.log", folder + "/validation.log")) {
      if (project.has(log)) {
        project.read(log).lines().limit(20).forEach(line -> logs.append(line).append('\n'));
      }
    }
    return logs.toString();
  }
}
