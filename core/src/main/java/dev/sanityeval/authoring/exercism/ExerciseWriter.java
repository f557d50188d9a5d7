package dev.sanityeval.authoring.exercism;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sanityeval.authoring.draft.TaskDraft;
import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes one exercise as a task. */
final class ExerciseWriter {
  private static final String README = "README.md";

  /** As in Aider's benchmark. */
  private static final int TEST_SECONDS = 180;

  private ExerciseWriter() {}

  static void write(Exercise exercise, Track track, TaskDraft draft) throws IOException {
    FileTree files = track.files(exercise);
    List<String> stubs = track.stubs(exercise);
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
            exercise.source().show(path) + ": has a name that a task keeps for itself. Rename it.");
      }
      if (!stubs.contains(path) && (exercise.tests().contains(path) || track.isTest(path))) {
        // One character for each byte, so that the rest of the file stays exactly as it is.
        String text = track.switchOn(new String(data.bytes(), ISO_8859_1));
        data = data.with(text.getBytes(ISO_8859_1));
        tests.add(TaskDraft.storedName(path));
      } else if (!stubs.contains(path)) {
        support.add(TaskDraft.storedName(path));
      }
      draft.write(TaskDraft.storedName(path), data);
    }
    for (Map.Entry<String, FileData> file : track.reference(exercise).files().entrySet()) {
      // An example may bring its own copy of a file that no agent may change.
      if (stubs.contains(file.getKey()) || !files.has(file.getKey())) {
        draft.write("solution/" + TaskDraft.storedName(file.getKey()), file.getValue());
      }
    }
    draft.write(README, FileData.of(exercise.statement()));

    TomlWriter toml =
        new TomlWriter()
            .comment("Imported from Exercism, under the licence of its track.")
            .put("slug", exercise.slug())
            .put("language", track.language())
            .put("description", exercise.blurb())
            .put("timeout", TEST_SECONDS)
            .table("files")
            .put("stub", stubs)
            .put("test", tests)
            .put("support", support);
    track.commands(exercise, files, toml);
    draft.describe(toml);
  }
}
