package dev.sanityeval.cli;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.config.Setting;
import dev.sanityeval.support.config.SettingsLoader;
import dev.sanityeval.support.io.Json;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code sanity config}. */
@Command(
    name = "config",
    description = "Show each effective setting and its origin. Secrets are masked.",
    footer = {"  sanity config", "  sanity config --config other.toml --json"})
final class ConfigCommand implements CliCommand {
  @Mixin JsonFlag json;

  @Override
  public int run(CommandContext context, Terminal terminal) {
    List<Setting> values = context.settings().maskedValues();
    if (json.on) {
      terminal.printJson(values);
      return ExitCode.DONE;
    }
    Set<String> touched =
        values.stream()
            .filter(v -> !v.origin().equals(SettingsLoader.PRESET))
            .map(ConfigCommand::table)
            .collect(Collectors.toSet());
    for (Setting one : values) {
      if (terminal.isVerbose() || touched.contains(table(one))) {
        terminal.print(one.key() + " = " + Json.compact(one.value()) + "  # " + one.origin());
      }
    }
    if (!terminal.isVerbose()) {
      terminal.info("With -v or --json, presets that you have not changed are shown too.");
    }
    return ExitCode.DONE;
  }

  /** A setting's table, such as agents.claude. */
  private static String table(Setting setting) {
    return setting.key().replaceFirst("(?s)^([^.]*\\.[^.]*).*", "$1");
  }
}
