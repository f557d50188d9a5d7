package dev.sanityeval.cli;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.io.Installation;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code sanity version}. */
@Command(
    name = "version",
    description = "Show the version, commit and build date.",
    footer = "  sanity version --json")
final class VersionCommand implements CliCommand {
  @Mixin JsonFlag json = new JsonFlag();

  @Override
  public int run(CommandContext context, Terminal terminal) {
    Installation.Build build = context.installation().build();
    String text =
        "sanity %s\ncommit %s\nbuilt %s"
            .formatted(build.version(), build.commit(), build.buildDate());
    json.print(terminal, build, () -> terminal.print(text));
    return ExitCode.DONE;
  }
}
