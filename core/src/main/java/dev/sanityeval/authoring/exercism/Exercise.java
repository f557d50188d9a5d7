package dev.sanityeval.authoring.exercism;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.authoring.draft.TaskDraft;
import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * One Exercism exercise, as its {@code .meta/config.json} describes it.
 *
 * @param examples the files of the track's own solution, under {@code .meta}
 */
record Exercise(
    SourceFolder source,
    String blurb,
    List<String> stubs,
    List<String> tests,
    List<String> examples) {
  static final String CONFIG = ".meta/config.json";

  /** As in Aider's benchmark. */
  private static final int TEST_SECONDS = 180;

  private static final String README = "README.md";
  private static final List<String> STATEMENT =
      List.of(".docs/introduction.md", ".docs/instructions.md", ".docs/instructions.append.md");

  /**
   * @throws InputException if the file is damaged, or a path in it leaves the exercise
   */
  static Exercise read(SourceFolder source) {
    JsonNode config = object(source, CONFIG);
    // A concept exercise calls its solution an exemplar.
    String example = config.path("files").has("exemplar") ? "exemplar" : "example";
    return new Exercise(
        source,
        config.path("blurb").asString(""),
        paths(source, config, "solution"),
        paths(source, config, "test"),
        paths(source, config, example));
  }

  static JsonNode object(SourceFolder source, String path) {
    return Json.parseObject(source.text(path))
        .orElseThrow(() ->
            new InputException(source.show(path) + ": is not a JSON object. Fix its syntax."));
  }

  private static List<String> paths(SourceFolder source, JsonNode config, String key) {
    JsonNode paths = config.path("files").path(key);
    if (!paths.isArray() || paths.isEmpty() || !paths.valueStream().allMatch(JsonNode::isString)) {
      throw new InputException(
          "%s: files.%s is not a list of paths. Name at least one file there."
              .formatted(source.show(CONFIG), key));
    }
    return paths.valueStream().map(p -> SourceFolder.inside(p.asString()).toString()).toList();
  }

  /** What a student reads, without the hints. */
  private String statement() {
    return STATEMENT.stream()
        .filter(path -> source.has(path) || path.equals(".docs/instructions.md"))
        .map(path -> source.text(path).strip())
        .collect(Collectors.joining("\n\n", "", "\n"));
  }

  /** What a student gets. The folders whose names start with a dot hold answers. */
  FileTree studentFiles() throws IOException {
    FileTree files =
        source.tree(
            "", path -> !isAnswer(path) && !path.matches("(?s)(node_modules|target|build)/.*"));
    for (String path : files.paths()) {
      if (isAnswer(source.resolved(path))) {
        throw new InputException(source.show(path) + ": is a link to an answer. Delete it.");
      }
    }
    for (String path : Stream.concat(stubs.stream(), tests.stream()).toList()) {
      if (!files.has(path)) {
        throw new InputException(
            "%s: lists %s, which is missing or is hidden from students. Fix the list."
                .formatted(source.show(CONFIG), path));
      }
    }
    return files;
  }

  private boolean isAnswer(String path) {
    return path.startsWith(".") || path.contains("/.") || examples.contains(path);
  }

  /** Writes the exercise as a task. */
  void writeTo(Track track, TaskDraft draft) throws IOException {
    FileTree files = track.files(this);
    List<String> stubs = track.stubs(this);
    List<String> tests = new ArrayList<>();
    List<String> support = new ArrayList<>();
    for (Map.Entry<String, FileData> file : files.files().entrySet()) {
      String path = file.getKey();
      FileData data = file.getValue();
      if (path.equals(README)) {
        continue;
      }
      if (path.matches("(?s)task\\.toml|(solution|wrong)/.*")) {
        throw new InputException(
            source.show(path) + ": has a name that is reserved in a task. Rename it.");
      }
      if (!stubs.contains(path) && (tests().contains(path) || track.isTest(path))) {
        // One character for each byte, so that the rest of the file stays exactly as it is.
        String text = track.enableTests(new String(data.bytes(), ISO_8859_1));
        data = data.with(text.getBytes(ISO_8859_1));
        tests.add(TaskDraft.storedName(path));
      } else if (!stubs.contains(path)) {
        support.add(TaskDraft.storedName(path));
      }
      draft.write(TaskDraft.storedName(path), data);
    }
    for (Map.Entry<String, FileData> file : track.reference(this).entrySet()) {
      // An example may bring its own copy of a file that no agent may change.
      if (stubs.contains(file.getKey()) || !files.has(file.getKey())) {
        draft.write("solution/" + TaskDraft.storedName(file.getKey()), file.getValue());
      }
    }
    draft.write(README, FileData.of(statement()));

    TomlWriter toml =
        new TomlWriter()
            .comment("Imported from Exercism, under the licence of its track.")
            .put("slug", FileOps.name(source.root()))
            .put("language", track.language())
            .put("description", blurb)
            .put("timeout", TEST_SECONDS)
            .table("files")
            .put("stub", stubs)
            .put("test", tests)
            .put("support", support);
    track.addCommands(this, files, toml);
    draft.describe(toml);
  }
}
