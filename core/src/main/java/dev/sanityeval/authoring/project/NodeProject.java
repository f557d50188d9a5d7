package dev.sanityeval.authoring.project;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.process.ShellQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A JavaScript project's package manager, its packages, and the command that tests them all. */
final class NodeProject {
  private static final Pattern MANAGER = Pattern.compile("(pnpm|yarn)@(\\d[\\w.-]*)");
  private static final Pattern LOCK_VERSION = Pattern.compile("lockfileVersion: ['\"]?(\\d)");
  private static final Pattern LISTED = Pattern.compile("(?m)^\\s*-\\s*['\"]?([^'\"#\\s]+)");
  private static final Pattern PACKAGES = Pattern.compile("(?m)^packages:((?:.*\\n[-\\s#])*+.*)");
  private static final String RUNNER = "package-script";

  private final ProjectFiles project;
  private final JsonNode manifest;
  private final List<String> members;

  NodeProject(ProjectFiles project) {
    this.project = project;
    manifest = project.json("package.json");
    JsonNode workspaces = manifest.path("workspaces");
    List<String> globs =
        new ArrayList<>(
            ProjectFiles.texts(workspaces.isArray() ? workspaces : workspaces.path("packages")));
    PACKAGES
        .matcher(project.text("pnpm-workspace.yaml"))
        .results()
        .flatMap(list -> LISTED.matcher(list.group(1)).results())
        .forEach(item -> globs.add(item.group(1)));
    members = project.members("package.json", globs);
  }

  ProjectFacts facts() {
    List<String> outputs =
        Stream.concat(Stream.of(""), members.stream().map(folder -> folder + "/"))
            .map(folder -> folder + "node_modules")
            .toList();
    Map<String, String> values =
        Map.of("pnpm", pnpm(), "yarn", yarn(), "outputs", ShellQuoting.join(outputs));
    return new ProjectFacts(values, tests(), outputs);
  }

  private Optional<String> declared(String manager) {
    Matcher found = MANAGER.matcher(manifest.path("packageManager").asString(""));
    return found.lookingAt() && found.group(1).equals(manager)
        ? Optional.of(found.group(2))
        : Optional.empty();
  }

  private String pnpm() {
    Matcher lock = LOCK_VERSION.matcher(project.text("pnpm-lock.yaml"));
    return declared("pnpm")
        .orElse(Map.of("5", "7", "6", "8").getOrDefault(lock.find() ? lock.group(1) : "", "10"));
  }

  private String yarn() {
    String version =
        declared("yarn").orElse(project.text("yarn.lock").contains("__metadata:") ? "4" : "1");
    return (version.matches("1(\\..*)?") ? "yarn@" : "@yarnpkg/cli-dist@") + version;
  }

  /** The project's own steps and runners. If those have no build, a second command has one. */
  private List<ProjectFacts.TestCommand> tests() {
    NodeScripts top = new NodeScripts(manifest);
    List<String> tests = new ArrayList<>(top.runners());
    List<String> steps = new ArrayList<>(top.buildSteps());
    if (tests.isEmpty()) {
      for (String folder : members) {
        NodeScripts scripts = new NodeScripts(project.json(folder + "/package.json"));
        List<String> own = new ArrayList<>(scripts.buildSteps());
        own.add(String.join("; ", scripts.runners()));
        if (!scripts.runners().isEmpty()) {
          tests.add(
              "(cd %s && %s)".formatted(ShellQuoting.quote(folder), String.join(" && ", own)));
        }
      }
    }
    if (tests.isEmpty()) {
      top.installedRunner().ifPresent(tests::add);
    }
    if (tests.isEmpty()) {
      return top.has("test")
          ? List.of(new ProjectFacts.TestCommand("npm test", null, false))
          : List.of();
    }
    List<List<String>> ways = new ArrayList<>(List.of(steps));
    if (steps.isEmpty() && top.has("build")) {
      ways.add(List.of("npm run build"));
    }
    // A build that fails must not hide the tests that would run without it.
    return ways.stream()
        .map(before -> Stream.concat(before.stream(), tests.stream()).collect(joining("; ")))
        .map(line -> new ProjectFacts.TestCommand(line, RUNNER, true))
        .toList();
  }
}
