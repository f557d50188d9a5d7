package dev.sanityeval.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Real agent CLIs, from their makers' npm packages, in a folder of the tests' own. */
public final class AgentClis {
  /**
   * @param finish a script in the package that completes its install, and needs no network
   */
  private record Cli(String npmPackage, String program, String finish) {}

  // The launchers of kilocode and droid fetch their programs, so those are installed directly.
  private static final Map<String, Cli> CLIS =
      Map.ofEntries(
          Map.entry("claude", new Cli("@anthropic-ai/claude-code", "claude", "install.cjs")),
          Map.entry("codex", new Cli("@openai/codex", "codex", "")),
          Map.entry("gemini", new Cli("@google/gemini-cli", "gemini", "")),
          Map.entry("opencode", new Cli("opencode-ai", "opencode", "postinstall.mjs")),
          Map.entry("pi", new Cli("@earendil-works/pi-coding-agent", "pi", "")),
          Map.entry("qwen", new Cli("@qwen-code/qwen-code", "qwen", "")),
          Map.entry("copilot", new Cli("@github/copilot", "copilot", "")),
          Map.entry("cline", new Cli("cline", "cline", "")),
          Map.entry("kilocode", new Cli("@kilocode/cli-linux-x64", "kilo", "")),
          Map.entry("droid", new Cli("@factory/cli-linux-x64", "droid", "")),
          Map.entry("kimi", new Cli("@moonshot-ai/kimi-code", "kimi", "")));

  private AgentClis() {}

  /** The row of {@code sanity agents}. */
  public static JsonNode preset(Project project, String agent) {
    return project
        .sanity("agents --json")
        .exits(0)
        .json()
        .valueStream()
        .filter(row -> row.path("name").asString().equals(agent))
        .findFirst()
        .orElseThrow();
  }

  /** Puts the CLI first on the project's PATH, at the version that its preset calls tested. */
  public static void install(Project project, String agent) throws Exception {
    Cli cli = CLIS.get(agent);
    Path folder =
        install(project, agent, cli, preset(project, agent).path("tested_version").asString());
    assertThat(preset(project, agent).path("path").asString())
        .isEqualTo(folder + "/bin/" + cli.program());
  }

  /** The same for an npm package that is no agent, with Node after it. */
  public static void installPackage(Project project, String name, String version) throws Exception {
    install(project, name, new Cli(name, name, ""), version);
  }

  private static Path install(Project project, String name, Cli cli, String version)
      throws Exception {
    Path folder = Project.CACHE.resolveSibling("test-agents").resolve(name + "-" + version);
    project.sanity("toolchain install typescript").exits(0);
    Path node =
        FileOps.children(Project.CACHE.resolve("packages")).stream()
            .filter(p -> Files.exists(p.resolve("bin/npm")))
            .findFirst()
            .orElseThrow();
    project.env.put("PATH", folder + "/bin:" + node + "/bin:" + project.env.get("PATH"));
    if (!Files.exists(folder.resolve("installed"))) {
      project.env.putIfAbsent("NODE_EXTRA_CA_CERTS", "/etc/ssl/certs/ca-certificates.crt");
      project
          .shell(
              """
              npm install --global --ignore-scripts --no-audit --no-fund --prefix %1$s %2$s@%3$s
              cd %1$s/lib/node_modules/%2$s
              [ -z '%5$s' ] || npm_config_offline=true node %5$s
              mkdir -p %1$s/bin
              [ -e %1$s/bin/%4$s ] || { chmod +x bin/%4$s; ln -s "$PWD/bin/%4$s" %1$s/bin; }
              touch %1$s/installed
              """
                  .formatted(folder, cli.npmPackage(), version, cli.program(), cli.finish()))
          .exits(0);
    }
    // Never a CLI that the machine happens to have.
    return folder;
  }
}
