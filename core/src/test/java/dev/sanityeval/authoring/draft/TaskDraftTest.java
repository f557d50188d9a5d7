package dev.sanityeval.authoring.draft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaskDraftTest {
  @TempDir Path folder;

  @Test
  void aTaskAppearsOnlyWhenItIsKept() throws IOException {
    try (TaskDraft draft = TaskDraft.in(folder, "go", "a")) {
      draft.describe(new TomlWriter().put("slug", "a"));
      assertThat(TaskCatalog.folders(folder)).isEmpty();
      assertThatThrownBy(draft::load).hasMessageContaining("go/a").hasMessageContaining("language");
      draft.keep();
    }
    try (TaskDraft dropped = TaskDraft.in(folder, "rust", "b")) {
      dropped.describe(new TomlWriter());
    }

    assertThat(FileOps.children(folder)).containsExactly(folder.resolve("go"));
    assertThat(folder.resolve("go/a/task.toml")).hasContent("slug = \"a\"");
    assertThatThrownBy(() -> TaskDraft.in(folder, "go", "a"))
        .hasMessageContaining("exists already");
    assertThatThrownBy(() -> TaskDraft.in(folder, "go", "..")).hasMessageContaining("cannot name");
  }

  @Test
  void nothingIsWrittenOrLinkedOutOfTheTask() throws IOException {
    try (TaskDraft draft = TaskDraft.in(folder, "go", "a")) {
      draft.link("tree", "a/up", "..");

      for (String path : List.of("../x", folder + "/x", "a/../../x", "", "tree/a/up/x")) {
        assertThatThrownBy(() -> draft.write(path, FileData.of("")))
            .isInstanceOf(InputException.class);
      }
      for (String target : List.of("..", folder.toString(), "a/up/..")) {
        assertThatThrownBy(() -> draft.link("tree", "b", target)).hasMessageContaining("outside");
      }
    }
  }

  @Test
  void aSourceFollowsOnlyLinksThatStayInside() throws IOException {
    FileData.of("mine").writeTo(folder.resolve("source/a/file"));
    FileData.of("other").writeTo(folder.resolve("other"));
    Files.createSymbolicLink(folder.resolve("source/a/in"), Path.of("file"));
    Files.createSymbolicLink(folder.resolve("source/out"), Path.of(".."));
    SourceFolder source = new SourceFolder(folder.resolve("source"), "source");

    assertThat(source.tree("a", _ -> true).files().get("in").text()).isEqualTo("mine");
    assertThatThrownBy(() -> source.read("out/other")).hasMessageContaining("is a link out");
    assertThatThrownBy(() -> source.tree("", _ -> true))
        .hasMessageContaining("source/out: is a link");
    assertThatThrownBy(() -> source.read("../other")).hasMessageContaining("leaves the task's");
  }

  @Property(tries = 200, seed = "1")
  void anyTextStaysAValue(@ForAll String text) {
    String toml = new TomlWriter().comment(text).put("a", text).put("b", List.of(text)).toString();

    assertThat(TomlFile.parse(toml, "t").table().getString("a")).isEqualTo(text);
    assertThat(TomlFile.parse(toml, "t").table().getArray("b").toList()).containsExactly(text);
  }
}
