package dev.sanityeval.environment.toolchain;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.cache.PackageSet;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.environment.sandbox.container.ContainerBackend;
import dev.sanityeval.environment.sandbox.container.ImageBuilder;
import dev.sanityeval.support.config.ImageSettings;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.config.TaskGrants;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.OnceCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Decides which image a toolchain or a task runs in, and makes ours. */
public final class ToolchainImages {
  private static final String PREFIX = "/opt/toolchain";
  private static final String AGENTS = "/opt/agents";
  private static final String NODE = "/opt/node";

  /** Marks an image of ours, under whatever name it comes back. */
  private static final String PREFIX_LABEL = "dev.sanityeval.prefix";

  private static final String AGENTS_LABEL = "dev.sanityeval.agents";

  private final ContainerBackend containers;
  private final ImageSettings settings;
  private final TaskGrants grants;
  private final ResourceLimits limits;
  private final HostServices host;
  private final OnceCache<ContainerImage> proven = new OnceCache<>();

  ToolchainImages(
      ContainerBackend containers,
      ImageSettings settings,
      TaskGrants grants,
      ResourceLimits limits,
      HostServices host) {
    this.grants = grants;
    this.host = host;
    this.containers = containers;
    this.settings = settings;
    this.limits = limits;
  }

  /**
   * The task's own image, else the one that the user names for the toolchain, else ours.
   *
   * @throws EnvironmentException if it cannot be had, or no command runs in it
   */
  ContainerImage of(Toolchain toolchain, @Nullable String tasksOwn) throws IOException {
    String named = tasksOwn != null ? tasksOwn : settings.byToolchain().get(toolchain.name());
    String source = tasksOwn != null ? "the task's image" : "docker." + toolchain.name() + "_image";
    String name = named != null ? named : name(toolchain);
    return once(
        name,
        () ->
            named != null
                ? containers.builder().store().require(name, source, settings.autoPull())
                : ours(toolchain));
  }

  /** The image of a task's Dockerfile. */
  ContainerImage built(TaskContent content, boolean wantsNetwork) throws IOException {
    return once(
        TaskImageBuilder.name(content),
        () ->
            new TaskImageBuilder(
                    containers, host, settings.autoPull(), wantsNetwork && grants.network())
                .findOrBuild(content));
  }

  private ContainerImage once(String name, Callable<ContainerImage> source) throws IOException {
    return proven.get(
        name,
        () -> {
          ContainerImage image = source.call();
          containers.checkImage(image, limits);
          return image;
        });
  }

  /** Where an image has the toolchain's pinned packages; nowhere in one that is not ours. */
  static Optional<Path> prefixIn(ContainerImage image) {
    return Optional.ofNullable(image.labels().get(PREFIX_LABEL)).map(Path::of);
  }

  /** Our image of a toolchain, built now if need be. */
  public ContainerImage ours(Toolchain toolchain) throws IOException {
    return containers.builder().findOrBuild(name(toolchain), recipe(toolchain));
  }

  /** Builds our image of a toolchain anew, with these agents in it and no others. */
  public ContainerImage withAgents(Toolchain toolchain, AgentPackages agents) throws IOException {
    ImageBuilder.Recipe plain = recipe(toolchain);
    Map<String, PackageSet> packages = new HashMap<>(plain.packages());
    packages.put(NODE, agents.node());
    Map<String, String> labels = new HashMap<>(plain.labels());
    labels.put(AGENTS_LABEL, String.join(",", agents.names()));
    List<String> path = new ArrayList<>(plain.path());
    path.addAll(List.of(AGENTS + "/bin", NODE + "/bin"));
    return containers
        .builder()
        .build(
            name(toolchain),
            new ImageBuilder.Recipe(packages, Map.of(AGENTS, agents.folder()), path, labels),
            true);
  }

  /** The npm packages in an image of ours. */
  public static List<String> agentsIn(ContainerImage image) {
    String names = image.labels().get(AGENTS_LABEL);
    return names == null ? List.of() : List.of(names.split(",", -1));
  }

  private String name(Toolchain toolchain) {
    return name(containers, toolchain);
  }

  /** The name of our image of a toolchain. */
  public static String name(ContainerBackend containers, Toolchain toolchain) {
    List<String> specs = toolchain.packages().on(containers.engine().info().platform()).specs();
    return containers.builder().name(specs.isEmpty() ? "base" : toolchain.name(), specs);
  }

  private static ImageBuilder.Recipe recipe(Toolchain toolchain) {
    return toolchain.packages().specs().isEmpty()
        ? ImageBuilder.Recipe.PLAIN
        : new ImageBuilder.Recipe(
            Map.of(PREFIX, toolchain.packages()),
            Map.of(),
            List.of(PREFIX + "/bin"),
            Map.of(PREFIX_LABEL, PREFIX));
  }

  /**
   * Agents' npm packages, installed for the engine's platform.
   *
   * @param node what runs them
   */
  public record AgentPackages(List<String> names, Path folder, PackageSet node) {}

  /**
   * Fetches agents' packages with the user's npm settings, and runs their install scripts in a
   * container with no network, since they are for its platform and need not be trusted.
   *
   * @param node the toolchain that brings Node and npm
   */
  public AgentPackages fetchAgents(List<String> names, Toolchain node) throws IOException {
    Path folder = Files.createDirectory(host.scratch().fresh("agents"));
    Path bin = host.conda().install(node.packages()).resolve("bin");
    ProcessEnvironment environment = host.environment();
    Map<String, String> variables = environment.networkSettings();
    variables.putAll(environment.matching(name -> name.matches("HOME|TMPDIR|(?i:npm_config_.*)")));
    variables.put("PATH", bin + ":" + environment.get("PATH").orElse(""));
    DependencyFetcher.trustTheMachinesRoots(variables);
    String cpu = containers.engine().info().arch().equals("x86_64") ? "x64" : "arm64";
    List<String> command =
        new ArrayList<>(
            List.of(
                bin + "/npm",
                "install",
                "--global",
                "--ignore-scripts",
                "--no-audit",
                "--no-fund",
                "--os=linux",
                "--libc=glibc",
                "--cpu=" + cpu,
                "--prefix=" + folder,
                "--cache=" + host.scratch().fresh("npm"),
                "--"));
    command.addAll(names);
    host.notices().info("Fetching " + String.join(", ", names));
    StringBuilder log = new StringBuilder();
    if (host.processes().run(command, variables, line -> log.append(line).append('\n')) != 0) {
      throw new EnvironmentException(
          FailureKind.INSTALL_FAILED,
          "npm could not fetch "
              + String.join(", ", names)
              + ". Check the network and your npm settings.",
          Secrets.withoutLogins(log.toString()));
    }
    List<Mount> mounts = List.of(new Mount.Root(ours(node)), new Mount.Bind(folder, AGENTS, true));
    try (TempFolders.Folder workspace = host.scratch().folder("chore");
        Sandbox sandbox = containers.open(SandboxSpec.sealed(workspace.path(), mounts, limits))) {
      SetupRunner.run(
          sandbox,
          Invocation.of(
              List.of("npm", "rebuild", "--global", "--offline", "--prefix=" + AGENTS),
              SetupRunner.TIMEOUT),
          FailureKind.INSTALL_FAILED,
          "An install script of " + String.join(", ", names) + ", run with no network,");
    }
    return new AgentPackages(names, folder, node.packages());
  }
}
