package dev.sanityeval.testing;

import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.grading.workspace.IntegrityViolation;
import dev.sanityeval.grading.workspace.WorkspaceLayout;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** For scripts/benchmark-tree: what a trial does with a large workspace, beside {@code cp -a}. */
public final class BenchmarkTree {
  private static final int FILES = 20_000;
  private static final int ROUNDS = 7;

  private BenchmarkTree() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Path here = Path.of("").toAbsolutePath();
    Task task = writeTask(here.resolve("tasks"));
    Toolchain shell;
    try (Installation installation = new Installation()) {
      ProcessEnvironment environment =
          new ProcessEnvironment(Map.of("HOME", here.toString()), here);
      shell = new Toolchains(installation, environment, null).named("shell");
    }
    Map<String, List<Double>> seconds = new HashMap<>();
    for (int round = 0; round < ROUNDS; round++) {
      Path staged = here.resolve("staged-" + round);
      run("sync");
      long start = System.nanoTime();
      run("cp", "-a", task.folder().resolve("workspace").toString(), "copy-" + round);
      lap(seconds, "cp", start);
      run("sync");
      start = System.nanoTime();
      TaskContent content = TaskContent.load(task);
      start = lap(seconds, "load", start);
      content.visible().writeTo(staged);
      Files.writeString(staged.resolve("src/1/1.sh"), "changed\n");
      Files.move(staged.resolve("src/1/201.sh"), staged.resolve("src/renamed.sh"));
      WorkspaceReader left = WorkspaceReader.leftByAgent(staged);
      List<IntegrityViolation> violations = IntegrityViolation.find(left, content.protectedFiles());
      Set<String> found =
          WorkspaceLayout.of(content, shell).collect(left, Set.of()).files().paths();
      lap(seconds, "trial", start);
      if (!violations.isEmpty()
          || !found.equals(Set.of("src/1/1.sh", "src/renamed.sh", TreePatch.LIST))) {
        throw new IllegalStateException("collected " + found + " and " + violations);
      }
    }
    double copy = median(seconds, "cp");
    double trial = median(seconds, "trial");
    double load = median(seconds, "load");
    System.out.printf(
        Locale.ROOT,
        "Staging and collecting 20,000 files: %.2f s, or %.2f times cp -a (%.2f s)%n"
            + "With reading and hashing the task first: %.2f s, or %.2f times%n",
        trial,
        trial / copy,
        copy,
        load + trial,
        (load + trial) / copy);
  }

  private static Task writeTask(Path tasks) throws IOException {
    Path folder = tasks.resolve("shell/large");
    Random random = new Random(1);
    for (int i = 0; i < FILES; i++) {
      String path = "workspace/%s/%d/%d.sh".formatted(i % 10 == 0 ? "tests" : "src", i % 200, i);
      FileData.of("echo %10d\n".formatted(i).repeat(1 + random.nextInt(512)))
          .writeTo(folder.resolve(path));
    }
    Files.writeString(
        folder.resolve("task.toml"),
        """
        slug = "large"
        language = "shell"
        description = "Nothing"
        workspace = { editable = ["**"], protected = ["tests/"] }
        validation = { command = "true" }
        """);
    return TaskCatalog.load(tasks, Path::toString).tasks().getFirst();
  }

  private static void run(String... command) throws IOException, InterruptedException {
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new IOException(command[0] + " failed");
    }
  }

  private static long lap(Map<String, List<Double>> seconds, String what, long start) {
    long now = System.nanoTime();
    seconds.computeIfAbsent(what, _ -> new ArrayList<>()).add((now - start) / 1e9);
    return now;
  }

  private static double median(Map<String, List<Double>> seconds, String what) {
    return seconds.getOrDefault(what, List.of()).stream().sorted().toList().get(ROUNDS / 2);
  }
}
