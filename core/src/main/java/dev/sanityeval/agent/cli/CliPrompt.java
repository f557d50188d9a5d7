package dev.sanityeval.agent.cli;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.Skills;
import dev.sanityeval.agent.StagedTask;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.errors.Wording;
import java.util.List;

/** Adds to a task's prompt what a CLI agent's settings call for. */
final class CliPrompt {
  private CliPrompt() {}

  static String of(StagedTask task, LaunchSpec launch) {
    String prompt = task.prompt().apply(network(launch)) + extras(launch);
    return (launch.settings().promptPrefix() + " " + prompt).stripLeading();
  }

  private static String network(LaunchSpec launch) {
    if (launch.capabilities().unrestrictedNetwork()) {
      return Agent.ONLINE_NOTE;
    }
    List<String> hosts =
        launch.settings().allowHosts().stream().map(HostPattern::toString).toList();
    return launch.settings().direct() || hosts.isEmpty()
        ? Agent.OFFLINE_NOTE + "."
        : Agent.OFFLINE_NOTE + ", except for " + Wording.list(hosts, 10) + ".";
  }

  private static String extras(LaunchSpec launch) {
    String lines = "";
    if (launch.capabilities().useSkills()) {
      lines +=
          "- There are skills in %s. Read each SKILL.md first, and use those that fit.\n"
              .formatted(Skills.FOLDER);
    }
    if (launch.capabilities().useMcpTools()) {
      String advice = "- You have MCP tools. Use them where they help, before you write code. ";
      lines += (advice + launch.settings().extras().mcpPrompt()).strip() + "\n";
    }
    return lines.isEmpty() ? "" : "\nAids\n" + lines;
  }
}
