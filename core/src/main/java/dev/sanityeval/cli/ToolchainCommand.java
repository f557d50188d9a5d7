package dev.sanityeval.cli;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.ToolchainInstaller;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sanity toolchain}. */
@Command(
    name = "toolchain",
    description = "List or install the toolchains, or build their images.",
    subcommands = {
      ToolchainCommand.ListAll.class,
      ToolchainCommand.InstallSome.class,
      ImageCommand.class
    },
    footer = {"  sanity toolchain list", "  sanity toolchain install go rust"})
final class ToolchainCommand {
  @Command(
      name = "list",
      description = "List the toolchains, and whether each is installed.",
      footer = "  sanity toolchain list")
  static final class ListAll implements CliCommand {
    @Mixin JsonFlag json;

    record Row(
        String name, boolean installed, String report, String origin, List<String> packages) {
      List<String> cells() {
        return List.of(name, installed ? "yes" : "no", report, origin, Wording.list(packages, 1));
      }
    }

    @Override
    public int run(CommandContext context, Terminal terminal) throws IOException {
      CacheFolder cache = context.cache(context.settings());
      List<Row> rows =
          named(context, List.of()).stream()
              .map(toolchain ->
                  new Row(
                      toolchain.name(),
                      ToolchainInstaller.isInstalled(toolchain, context.conda(cache), cache),
                      toolchain.report().label(),
                      toolchain.origin(),
                      toolchain.packages().specs()))
              .toList();
      List<String> header = List.of("NAME", "INSTALLED", "REPORT", "ORIGIN", "PACKAGES");
      json.print(terminal, rows, () -> terminal.printTable(header, rows, Row::cells));
      return ExitCode.DONE;
    }
  }

  @Command(
      name = "install",
      description = "Install toolchains and warm their caches, before their first use.",
      footer = "  sanity toolchain install go rust")
  static final class InstallSome implements CliCommand {
    @Parameters(paramLabel = "NAME", description = "Default: all of them.")
    List<String> names = new ArrayList<>();

    @Mixin SandboxFlags sandbox;

    @Override
    public int run(CommandContext context, Terminal terminal) throws IOException {
      Problems problems = new Problems();
      sandbox.check(problems);
      Settings settings = context.settings(problems);
      problems.throwIfAny();
      List<Toolchain> toolchains = named(context, names);
      try (TrialServices services =
          TrialServices.open(context, settings, SharedPaths.NONE, sandbox.none, List.of())) {
        for (Toolchain toolchain : toolchains) {
          terminal.print(
              toolchain.name() + ": " + services.installer().installed(toolchain).version());
        }
      }
      return ExitCode.DONE;
    }
  }

  static List<Toolchain> named(CommandContext context, List<String> names) throws IOException {
    Toolchains toolchains = context.toolchains();
    Problems problems = new Problems();
    List<Toolchain> found = new ArrayList<>();
    for (String name : names.isEmpty() ? toolchains.names() : names) {
      problems.attempt(() -> toolchains.named(name)).ifPresent(found::add);
    }
    problems.throwIfAny();
    return found;
  }
}
