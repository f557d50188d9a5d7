package dev.sanityeval.authoring.project;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.process.ShellQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a project's own files say, beyond what patterns can find.
 *
 * @param values for the placeholders of build-tools.toml, quoted for a shell
 * @param tests commands to try in turn, before the tool's own
 * @param outputs what the set-up leaves in the workspace
 */
record ProjectFacts(Map<String, String> values, List<TestCommand> tests, List<String> outputs) {

  /**
   * @param runner the toolchain's runner that the line starts, where its first word does not say
   * @param perTest false if only the exit code can be had
   */
  record TestCommand(String line, @Nullable String runner, boolean perTest) {}

  private static final Pattern GO_MODULE =
      Pattern.compile("(?m)^\\s*(?:use\\s+)?(\\.(?:/[^\\s\"]*)?)\\s*(?://.*)?$");

  static ProjectFacts read(String reader, ProjectFiles project) {
    return switch (reader) {
      case "python" -> new PythonProject(project).facts();
      case "node" -> new NodeProject(project).facts();
      case "go" -> go(project);
      case "cargo" -> cargo(project);
      default -> new ProjectFacts(Map.of(), List.of(), List.of());
    };
  }

  /** Each word after a space, so that no words add nothing. */
  static String arguments(Stream<String> words) {
    return words.map(word -> " " + ShellQuoting.quote(word)).collect(joining());
  }

  private static ProjectFacts go(ProjectFiles project) {
    List<String> packages =
        GO_MODULE
            .matcher(project.text("go.work"))
            .results()
            .map(found -> found.group(1).replaceFirst("/$", "") + "/...")
            .toList();
    String all = packages.isEmpty() ? "./..." : ShellQuoting.join(packages);
    return new ProjectFacts(Map.of("packages", all), List.of(), List.of());
  }

  private static ProjectFacts cargo(ProjectFiles project) {
    JsonNode workspace = project.toml("Cargo.toml").path("workspace");
    List<String> flags = new ArrayList<>();
    if (workspace.has("members") && !workspace.has("default-members")) {
      flags.add("--workspace");
      // A fuzzer has no tests, and needs a C++ compiler.
      for (String member :
          project.members("Cargo.toml", ProjectFiles.texts(workspace.path("members")))) {
        if (member.contains("fuzz")) {
          flags.add(
              "--exclude="
                  + project.toml(member + "/Cargo.toml").at("/package/name").asString(member));
        }
      }
    }
    List<String> outputs = project.has("Cargo.lock") ? List.of() : List.of("Cargo.lock");
    return new ProjectFacts(Map.of("packages", arguments(flags.stream())), List.of(), outputs);
  }
}
