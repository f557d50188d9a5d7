package dev.sanityeval.grading.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Installation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EditablePathsTest {
  @Test
  void nothingTakesThePlaceOfAFileThatIsNotEditable(@TempDir Path home) throws IOException {
    String toml =
        """
        slug = "tree"
        description = "A tree."
        language = "python"
        [validation]
        command = "sh"
        args = ["scripts/run.sh"]
        report = "exit-code"
        [workspace]
        editable = ["**", "!/scripts/run.sh", "!/settings", "*.py"]
        """;
    FileData empty = FileData.of("");
    FileTree.of(
            Map.of(
                "task.toml", FileData.of(toml),
                "workspace/scripts/run.sh", empty,
                "workspace/settings", empty,
                "workspace/lib/cart.py", empty))
        .writeTo(home.resolve("tasks/python/tree"));
    Task task = TaskCatalog.load(home.resolve("tasks"), String::valueOf).find("python/tree");
    try (Installation installation = new Installation()) {
      Toolchains toolchains =
          new Toolchains(
              installation, new ProcessEnvironment(Map.of("HOME", home.toString()), home), null);
      EditablePaths editablePaths =
          new EditablePaths(
              TaskContent.load(task),
              (WorkspaceSpec.Tree) task.workspace(),
              toolchains.named("python"));
      assertThat(List.of("scripts", "settings/a.py", TreePatch.LIST + "/a.py"))
          .noneMatch(editablePaths::takes);
      assertThat(List.of("lib", "lib/cart.py/a.py", "scripts/a.py")).allMatch(editablePaths::takes);
    }
  }
}
