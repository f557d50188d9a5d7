package dev.sanityeval.agent;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.config.AgentSettings;
import dev.sanityeval.config.Environment;
import dev.sanityeval.config.Overlay;
import dev.sanityeval.config.Secrets;
import dev.sanityeval.config.TomlFile;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Notices;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.TextFiles;
import dev.sanityeval.storage.Trees;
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
 * @param secrets what the servers are handed
 */
record McpServers(Overlay overlay, Set<String> secrets) {
  static final McpServers NONE = new McpServers(Overlay.EMPTY, Set.of());

  /**
   * @throws InputException if the settings cannot be read
   */
  static McpServers read(AgentSettings agent, Environment environment, Notices notices) {
    AgentSettings.Extras extras = agent.extras();
    if (extras.mcpFile().isEmpty()) {
      notices.warn(
          "--use-mcp-tools: agent "
              + agent.name()
              + " has no mcp_config, so only its prompt changes");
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
          "--use-mcp-tools: ~/"
              + name
              + " has no "
              + extras.mcpKey()
              + ", so the agent gets no server from it");
      return NONE;
    }
    String text =
        name.endsWith(".toml")
            ? Json.compact(extras.mcpKey()) + " = " + inlineToml(servers.get()) + "\n"
            : Json.object().set(extras.mcpKey(), servers.get()).toString();
    Set<String> secrets = Secrets.within("", servers.get()).collect(Collectors.toSet());
    return new McpServers(new Overlay(List.of(), Map.of(), Map.of(name, text)), secrets);
  }

  private static JsonNode parse(Path file) {
    String text =
        Trees.name(file).endsWith(".toml")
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
