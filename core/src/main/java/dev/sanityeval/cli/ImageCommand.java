package dev.sanityeval.cli;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.ToolchainImages;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sanity toolchain image}. */
@Command(
    name = "image",
    description = "Build toolchains' container images, from the packages that bubblewrap uses.",
    footer = {
      "  sanity toolchain image go rust",
      "  sanity toolchain image go --agent claude,codex --sandbox podman"
    })
final class ImageCommand implements CliCommand {
  private static final String NPM = "npm install -g ";

  @Parameters(paramLabel = "NAME", description = "Default: all toolchains.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--agent",
      paramLabel = "A[,B]",
      split = ",",
      description = "Rebuild, with only these presets' programs inside.")
  List<String> agents = new ArrayList<>();

  @Mixin SandboxFlags sandbox;
  @Mixin JsonFlag json;

  record Row(String toolchain, String image, String digest, List<String> agents) {
    List<String> cells() {
      return List.of(toolchain, image, digest, String.join(", ", agents));
    }
  }

  @Override
  public int run(CommandContext context, Terminal terminal) throws IOException {
    Problems problems = new Problems();
    sandbox.check(problems);
    Settings settings = context.settings(problems);
    if (sandbox.none || context.sandbox() == SandboxKind.BWRAP) {
      problems.add(
          "Only a container engine has images. Give --sandbox docker or --sandbox podman.");
    }
    List<String> packages =
        agents.stream()
            .flatMap(name -> npmPackages(name, settings, problems).stream())
            .distinct()
            .toList();
    problems.throwIfAny();
    List<Toolchain> toolchains = ToolchainCommand.named(context, names);
    List<Row> rows = new ArrayList<>();
    try (TrialServices services = TrialServices.openEngine(context, settings)) {
      ToolchainImages images = services.installer().images().orElseThrow();
      ToolchainImages.AgentPackages fetched =
          packages.isEmpty()
              ? null
              : images.fetchAgents(packages, context.toolchains().named("typescript"));
      for (Toolchain toolchain : toolchains) {
        ContainerImage image =
            fetched == null ? images.ours(toolchain) : images.withAgents(toolchain, fetched);
        List<String> inside = ToolchainImages.agentsIn(image);
        rows.add(new Row(toolchain.name(), image.name(), image.digest(), inside));
        if (settings.images().byToolchain().containsKey(toolchain.name())) {
          terminal.warn(
              "docker.%s_image is set, so trials do not use %s"
                  .formatted(toolchain.name(), image.name()));
        }
      }
    }
    List<String> header = List.of("TOOLCHAIN", "IMAGE", "DIGEST", "AGENTS");
    json.print(terminal, rows, () -> terminal.printTable(header, rows, Row::cells));
    return ExitCode.DONE;
  }

  /** The packages in the agent's {@code install}. One with no version gets the tested version. */
  private static List<String> npmPackages(String name, Settings settings, Problems problems) {
    AgentSettings agent = settings.agents().get(name);
    if (agent == null) {
      String hint = Wording.suggest(name, settings.agents().keySet());
      problems.add("--agent", "there is no preset \"" + name + "\". " + hint);
      return List.of();
    }
    String install = requireNonNullElse(agent.install(), "").strip();
    if (!install.matches(NPM + "[\\w@][\\w@/.-]*( [\\w@][\\w@/.-]*)*")) {
      problems.add(
          "--agent",
          "%s is not installed by `%sPACKAGE`. Put it into an image of your own, and name that under [docker]."
              .formatted(name, NPM));
      return List.of();
    }
    List<String> packages = List.of(install.substring(NPM.length()).split(" ", -1));
    return packages.size() == 1
            && agent.tested() != null
            && packages.getFirst().lastIndexOf('@') <= 0
        ? List.of(packages.getFirst() + "@" + agent.tested())
        : packages;
  }
}
