package dev.sanityeval.domain.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedFilesTest {
  private static FileTree read(Path folder, String id) throws IOException {
    Map<String, FileData> files = new HashMap<>();
    new SharedFiles(folder).visit(id, files::put);
    return FileTree.of(files);
  }

  @Property(tries = 60, seed = "17")
  void anyTreeReadsBackAsItWas(
      @ForAll @Size(max = 12) List<@Size(min = 1, max = 3) List<@IntRange(max = 5) Integer>> paths)
      throws IOException {
    List<String> names = List.of("a", "a.b", "a0", "a b", "é", "-");
    FileTree tree = FileTree.EMPTY;
    for (List<Integer> path : paths) {
      FileData file =
          path.size() == 2
              ? FileData.link("a")
              : new FileData("a".getBytes(UTF_8), path.getFirst() % 2 == 0);
      tree =
          tree.replacing(
              FileTree.of(Map.of(path.stream().map(names::get).collect(joining("/")), file)));
    }
    try (TempFolders.Folder folder = new TempFolders.Folder(Files.createTempDirectory("shared"))) {
      SharedFiles shared = new SharedFiles(folder.path());
      String id = shared.add(tree);
      shared.save(id);
      FileTree back = read(folder.path(), id);
      assertThat(back.paths()).isEqualTo(tree.paths());
      tree.files()
          .forEach((path, file) -> assertThat(back.files().get(path).sameAs(file)).isTrue());
    }
  }

  @Test
  void aChangedFileIsFound(@TempDir Path folder) throws IOException {
    SharedFiles shared = new SharedFiles(folder);
    String id = shared.add(FileTree.of(Map.of("a", FileData.of("one"))));
    shared.save(id);
    List<Path> stored = List.copyOf(FileOps.filesBelow(folder).values());
    Files.copy(stored.getFirst(), stored.getLast(), StandardCopyOption.REPLACE_EXISTING);
    assertThatThrownBy(() -> read(folder, id)).hasMessageContaining("is damaged");
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", ".", "a/b"})
  void aListingCannotNameAPlaceOutsideItsFolder(String name, @TempDir Path folder)
      throws IOException {
    FileData file = FileData.of("x");
    FileData listing =
        FileData.of("file %s %s\n".formatted(file.hash().substring("blake3:".length()), name));
    SharedFiles shared = new SharedFiles(folder);
    shared.save(shared.add(FileTree.of(Map.of("file", file, "listing", listing))));
    assertThatThrownBy(() -> read(folder, listing.hash().substring("blake3:".length())))
        .hasMessageContaining("is damaged");
  }
}
