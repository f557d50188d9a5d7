package dev.sanityeval.results.sanityharness;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.BoundedFiles;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.Json;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** SanityHarness's four hashes. docs/exporting.md says what each one covers. */
final class SanityHarnessHashes {
  private static final int MAX_STUB_MEBIBYTES = 64;

  private SanityHarnessHashes() {}

  static String ofTask(TaskContent content) {

    Map<String, FileData> files = content.visible().files();
    return joined(
        switch (content.task().workspace()) {
          case WorkspaceSpec.Listed listed ->
              Stream.of(listed.stub(), listed.test(), listed.support())
                  .flatMap(List::stream)
                  .map(path -> requireNonNull(files.get(TaskContent.workspaceName(path))).bytes());
          case WorkspaceSpec.Tree _ -> files.values().stream().map(FileData::bytes);
          case WorkspaceSpec.InContainer _ -> Stream.empty();
        });
  }

  /** The files that a solution's hash covers, in its order. */
  static List<String> stubsOf(Task task) {
    return task.workspace() instanceof WorkspaceSpec.Listed listed
        ? listed.stub().stream().map(TaskContent::workspaceName).toList()
        : List.of();
  }

  /**
   * @param solution the folder, below the root, that holds the stubs as the agent left them
   * @throws InputException if one of them cannot be read
   */
  static String ofSolution(Task task, Path root, String solution) {
    return joined(
        stubsOf(task).stream()
            .map(stub -> BoundedFiles.read(root, solution + "/" + stub, MAX_STUB_MEBIBYTES)));
  }

  /**
   * @param tasks the attestation's entries, by id
   */
  static String ofTasks(List<ObjectNode> results, JsonNode tasks) {
    Stream<JsonNode> entries = results.stream().map(row -> tasks.path(row.path("task").asString()));
    return Blake3.of(entries.map(entry -> entry.path("task_hash").asString("")).collect(joining()));
  }

  static String ofResults(List<ObjectNode> results) {
    return Blake3.of(SanityHarnessJson.compact(Json.object().arrayNode().addAll(results)));
  }

  private static String joined(Stream<byte[]> files) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    files.forEachOrdered(all::writeBytes);
    return Blake3.of(all.toByteArray());
  }
}
