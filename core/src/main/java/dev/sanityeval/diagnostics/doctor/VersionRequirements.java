package dev.sanityeval.diagnostics.doctor;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;

/** The versions that a project requires. For each file name, the nearest such file is read. */
final class VersionRequirements {
  /** The code names of Node 10, 12, 14 and so on. */
  private static final List<String> NODE_LTS =
      List.of("dubnium", "erbium", "fermium", "gallium", "hydrogen", "iron", "jod", "krypton");

  /**
   * @param written as the file has it
   * @param range the same for {@link VersionRange}
   */
  record Requirement(LanguageTool runtime, String where, String written, String range) {}

  private final List<Requirement> found = new ArrayList<>();
  private final Problems problems = new Problems();
  private final ProcessEnvironment environment;
  private final Path top;

  /**
   * @param top the outermost folder to look in
   */
  VersionRequirements(ProcessEnvironment environment, Path top) {
    this.environment = environment;
    this.top = top;
    versionFile(".nvmrc", LanguageTool.NODE);
    versionFile(".node-version", LanguageTool.NODE);
    versionFile(".python-version", LanguageTool.PYTHON);
    versionFile(".bun-version", LanguageTool.BUN);
    versionFile(".java-version", LanguageTool.JAVA);
    read(".tool-versions", (name, text) -> eachLine(name, text, this::toolVersionsLine));
    read("go.mod", (name, text) -> eachLine(name, text, this::goModLine));
    read("package.json", this::packageJson);
  }

  List<Requirement> of(LanguageTool runtime) {
    return found.stream().filter(requirement -> requirement.runtime() == runtime).toList();
  }

  /** Why files could not be read. */
  List<String> problems() {
    return problems.all();
  }

  private void toolVersionsLine(String where, List<String> words) {
    List<String> versions = words.subList(1, words.size());
    LanguageTool.named(words.getFirst()).ifPresent(runtime -> pin(runtime, where, versions));
  }

  private void goModLine(String where, List<String> words) {
    if (words.size() == 2 && words.getFirst().equals("go")) {
      String range = ">=" + words.getLast().replaceFirst("(rc|beta)\\d+$", "");
      found.add(new Requirement(LanguageTool.GO, where, words.getLast() + " or later", range));
    }
  }

  private void versionFile(String file, LanguageTool runtime) {
    read(
        file,
        (name, text) -> {
          List<String> versions = new ArrayList<>();
          eachLine(name, text, (_, words) -> versions.addAll(words));
          // nvm reserves lines of the form key=value.
          versions.removeIf(word -> word.contains("="));
          pin(runtime, name, versions);
        });
  }

  /** Several versions are fallbacks for one another. */
  private void pin(LanguageTool runtime, String where, List<String> versions) {
    if (!versions.isEmpty()) {
      String range = versions.stream().map(each -> range(runtime, each)).collect(joining("||"));
      found.add(new Requirement(runtime, where, String.join(" or ", versions), range));
    }
  }

  private static String range(LanguageTool runtime, String written) {
    String version = written.toLowerCase(Locale.ROOT);
    if (version.equals("system")) {
      return "*";
    }
    return switch (runtime) {
      case NODE -> {
        int lts = NODE_LTS.indexOf(version.replaceFirst("^lts[/-]", ""));
        yield lts < 0 ? version : Integer.toString(10 + 2 * lts);
      }
      // A vendor comes first, as in temurin-21.0.2+13, and builds of 8 are numbered in many ways.
      // GraalVM's older names give its own version first, as in graalvm-22.3.0+java17.
      case JAVA ->
          version
              .replaceFirst("^.*\\+java", "")
              .replaceFirst("^([a-z][a-z0-9]*-)+", "")
              .replaceFirst("^(1\\.)?8\\b.*", "8")
              .replaceFirst("^(\\d+(\\.\\d+){0,2}).*", "$1");
      case PYTHON ->
          version.replaceFirst("^c?python[-@]?", "").replaceFirst("(?<=\\d)(t|(a|b|rc)\\d+)$", "");
      case BUN, PNPM, GO -> version;
    };
  }

  private void packageJson(String name, String text) {
    Optional<JsonNode> json = Json.parseObject(text);
    if (json.isEmpty()) {
      problems.add(name, "is not a JSON object.");
      return;
    }
    String where = name + " (engines)";
    for (Map.Entry<String, JsonNode> engine : json.get().path("engines").properties()) {
      JsonNode value = engine.getValue();
      String range = value.isString() ? value.asString() : value.toString();
      LanguageTool.named(engine.getKey())
          .ifPresent(tool -> found.add(new Requirement(tool, where, range, range)));
    }
    List<String> manager = List.of(json.get().path("packageManager").asString("").split("[@+]", 3));
    if (manager.size() > 1) {
      LanguageTool.named(manager.getFirst())
          .ifPresent(runtime -> pin(runtime, name + " (packageManager)", manager.subList(1, 2)));
    }
  }

  private void read(String name, BiConsumer<String, String> reader) {
    for (Path folder = FileOps.real(environment.workingDir());
        folder != null && folder.startsWith(top);
        folder = folder.getParent()) {
      Path file = folder.resolve(name);
      if (Files.isRegularFile(file)) {
        String shown = environment.show(file);
        problems
            .attempt(() -> TextFiles.read(file, shown))
            .ifPresent(text -> reader.accept(shown, text));
        return;
      }
    }
  }

  private static void eachLine(String name, String text, BiConsumer<String, List<String>> reader) {
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).replaceFirst("(#|//).*", "").replaceAll("[\\h\\s]+", " ").strip();
      if (!line.isEmpty()) {
        reader.accept(name + ":" + (i + 1), List.of(line.split(" ", -1)));
      }
    }
  }
}
