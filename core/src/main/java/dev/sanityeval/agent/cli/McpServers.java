package dev.sanityeval.agent.cli;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.config.LaunchOverrides;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The MCP servers in the user's own settings for an agent, and nothing else of those settings.
 *
 * @param overlay gives them to the agent's fresh HOME
 * @param secrets the secrets in the servers' settings
 */
record McpServers(LaunchOverrides overlay, Set<String> secrets) {
  static final McpServers NONE = new McpServers(LaunchOverrides.EMPTY, Set.of());

  /** Throws an {@link InputException} if the settings cannot be read. */
  static McpServers read(AgentSettings agent, ProcessEnvironment environment, Notices notices) {
    AgentSettings.Extras extras = agent.extras();
    if (extras.mcpFile().isEmpty()) {
      notices.warn(
          "--use-mcp-tools: agent %s has no mcp_config, so only its prompt changes"
              .formatted(agent.name()));
      return NONE;
    }
    String name = extras.mcpFile().get();
    Optional<JsonNode> servers =
        Stream.of(name + "c", name)
            .map(environment.home()::resolve)
            .filter(Files::exists)
            .map(file -> parse(file).path(extras.mcpKey()))
            .filter(found -> !found.isEmpty())
            .findFirst();
    if (servers.isEmpty()) {
      notices.warn(
          "--use-mcp-tools: ~/%s has no %s, so the agent gets no server from it"
              .formatted(name, extras.mcpKey()));
      return NONE;
    }
    String text =
        name.endsWith(".toml")
            ? Json.compact(extras.mcpKey()) + " = " + inlineToml(servers.get()) + "\n"
            : Json.object().set(extras.mcpKey(), servers.get()).toString();
    Set<String> secrets = Secrets.within("", servers.get()).collect(Collectors.toSet());
    return new McpServers(new LaunchOverrides(List.of(), Map.of(), Map.of(name, text)), secrets);
  }

  private static JsonNode parse(Path file) {
    String text =
        FileOps.name(file).endsWith(".toml")
            ? TomlFile.read(file, file.toString()).table().toJson()
            : TextFiles.read(file, file.toString());
    return Json.parseSettings(text)
        .orElseThrow(() ->
            new InputException(
                file + ": is not a JSON object. Correct it, or leave out --use-mcp-tools."));
  }

  private static String inlineToml(JsonNode node) {
    if (node.isObject()) {
      return node.propertyStream()
          .map(entry -> Json.compact(entry.getKey()) + " = " + inlineToml(entry.getValue()))
          .collect(joining(", ", "{", "}"));
    }
    return node.isArray()
        ? node.valueStream().map(McpServers::inlineToml).collect(joining(", ", "[", "]"))
        : node.toString();
  }
}
