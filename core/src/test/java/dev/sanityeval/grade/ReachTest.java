package dev.sanityeval.grade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.config.Environment;
import dev.sanityeval.storage.FileData;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Product;
import dev.sanityeval.task.Catalog;
import dev.sanityeval.task.Patch;
import dev.sanityeval.task.Task;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Toolchains;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReachTest {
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
    Task task = Catalog.load(home.resolve("tasks"), String::valueOf).find("python/tree");
    try (Product product = new Product()) {
      Toolchains toolchains =
          new Toolchains(product, new Environment(Map.of("HOME", home.toString()), home), null);
      Reach reach = new Reach(TaskContent.load(task), toolchains.named("python"));
      assertThat(List.of("scripts", "settings/a.py", Patch.LIST + "/a.py")).noneMatch(reach::takes);
      assertThat(List.of("lib", "lib/cart.py/a.py", "scripts/a.py")).allMatch(reach::takes);
    }
  }
}
