package dev.sanityeval.cli;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.errors.InputException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code sanity completion}. */
@Command(
    name = "completion",
    description = "Print a completion script for a shell.",
    footer = {
      "  source <(sanity completion bash)",
      "  sanity completion fish > ~/.config/fish/completions/sanity.fish"
    })
final class CompletionCommand implements CliCommand {
  private static final List<String> SHELLS = List.of("bash", "zsh", "fish", "powershell");

  @Parameters(
      paramLabel = "SHELL",
      arity = "0..1",
      description = "bash (the default), zsh, fish or powershell.")
  String shell = "bash";

  @Spec CommandSpec spec;

  @Override
  public int run(CommandContext context, Terminal terminal) {
    CommandSpec root = spec.root();
    terminal.print(
        switch (shell.toLowerCase(Locale.ROOT)) {
          case "bash", "zsh" -> AutoComplete.bash(root.name(), root.commandLine());
          case "fish" -> fish(root);
          case "powershell" -> powershell(root);
          default -> throw new InputException(Cli.unknown("shell", shell, SHELLS));
        });
    return ExitCode.DONE;
  }

  private static String fish(CommandSpec root) {
    String line = "complete -c sanity -n '%s' -a '%s'";
    Stream<String> later =
        root.subcommands().entrySet().stream()
            .map(c ->
                line.formatted(
                    "__fish_seen_subcommand_from " + c.getKey(),
                    words(c.getValue().getCommandSpec())));
    return Stream.concat(
            Stream.of(line.formatted("__fish_use_subcommand", words(root)) + " -f"), later)
        .collect(joining("\n"));
  }

  private static String powershell(CommandSpec root) {
    String table =
        root.subcommands().entrySet().stream()
            .map(c -> "    '%s' = '%s'".formatted(c.getKey(), words(c.getValue().getCommandSpec())))
            .collect(joining("\n"));
    return """
    Register-ArgumentCompleter -Native -CommandName sanity -ScriptBlock {
      param($typed, $line)
      $after = @{
    %s
      }
      $command = $line.CommandElements | Where-Object { $after.ContainsKey("$_") } | Select-Object -First 1
      $words = if ($command) { $after["$command"] } else { '%s' }
      $words -split ' ' | Where-Object { $_.StartsWith($typed) }
    }\
    """
        .formatted(table, words(root));
  }

  private static String words(CommandSpec command) {
    return Stream.concat(
            command.subcommands().keySet().stream(), command.optionsMap().keySet().stream())
        .collect(joining(" "));
  }
}
