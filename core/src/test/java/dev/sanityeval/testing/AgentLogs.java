package dev.sanityeval.testing;

import dev.sanityeval.support.io.Json;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Has a real CLI write its logs, in the sandbox, while a script makes it run commands. */
public final class AgentLogs {
  /** Where each CLI keeps its sessions, under HOME. */
  private static final Map<String, String> SESSIONS =
      Map.of("claude", ".claude/projects", "codex", ".codex/sessions", "gemini", ".gemini/tmp");

  /** The presets' own arguments, without those that stop a session from being kept. */
  private static final String KEEPING_SESSIONS =
      """
      agents.claude.args = ["-p", "--dangerously-skip-permissions", "--output-format", "stream-json", "--verbose"]
      agents.codex.args = ["exec", "--dangerously-bypass-approvals-and-sandbox", "--skip-git-repo-check", "--json"]
      """;

  /**
   * The same session in each of its forms, as paths from the project's folder.
   *
   * @param run a folder of results
   */
  public record Forms(String session, String stream, String run, String atif) {
    public List<String> all() {
      return List.of(session, stream, run, atif);
    }
  }

  private AgentLogs() {}

  /**
   * @param tools more folders that the sandbox may read
   */
  public static Forms record(
      Project project, String agent, String model, List<String> commands, List<String> tools)
      throws Exception {
    AgentClis.install(project, agent);
    String sessions = SESSIONS.get(agent);
    Files.createDirectories(project.home.resolve(sessions));
    project.write(
        "sanity.toml",
        KEEPING_SESSIONS
            + "sandbox.shared_readwrite_dirs = [\"~/%s\"]\nsandbox.shared_readonly_dirs = %s\n"
                .formatted(sessions, Json.compact(tools)));
    project.write(
        "script.yaml",
        commands.stream()
            .map(Json::compact)
            .collect(Collectors.joining("\n- shell: ", "turns:\n- shell: ", "\n- say: Done.\n")));
    project
        .sanity(
            "eval --tasks-dir tasks --mock script.yaml --timeout 1500 --agent %s --output %1$s --model %s"
                .formatted(agent, model))
        .exits(0);
    project.sanity("export %s --format atif -o %1$s.json".formatted(agent)).exits(0);
    return new Forms("../home/" + sessions, agent + "/shell-add/agent.log", agent, agent + ".json");
  }
}
