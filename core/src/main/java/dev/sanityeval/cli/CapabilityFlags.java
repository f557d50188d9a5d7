package dev.sanityeval.cli;

import dev.sanityeval.support.config.AgentCapabilities;
import picocli.CommandLine.Option;

/** The flags that give an agent more than the task and the model. */
final class CapabilityFlags {
  @Option(
      names = "--use-login",
      description = "Use your subscription login in place of a key. It is then inside the sandbox.")
  boolean useLogin;

  @Option(
      names = "--use-mcp-tools",
      description = "Give the agent your MCP servers, and tell it to use them.")
  boolean useMcpTools;

  @Option(names = "--disable-mcp", description = "Switch MCP off, which is also the default.")
  boolean disableMcp;

  @Option(
      names = "--use-skills",
      description = "Give the agent ~/.agents/skills, and tell it to use them.")
  boolean useSkills;

  @Option(
      names = "--allow-web-tools",
      description = "Let the provider search and fetch the web for the agent.")
  boolean allowWebTools;

  @Option(
      names = "--unrestricted-network",
      description = "Give the agent's sandbox this machine's network.")
  boolean unrestrictedNetwork;

  AgentCapabilities capabilities() {
    return new AgentCapabilities(
        useLogin, useMcpTools, disableMcp, useSkills, allowWebTools, unrestrictedNetwork);
  }
}
