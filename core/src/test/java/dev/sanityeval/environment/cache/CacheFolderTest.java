package dev.sanityeval.environment.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.sanityeval.environment.cache.CacheFolder.Category;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.testing.Silence;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class CacheFolderTest {
  @TempDir Path root;
  private final Silence notices = new Silence();
  private final AtomicInteger made = new AtomicInteger();

  interface Damage {
    void to(Path entry) throws IOException;
  }

  /** As a new process sees it. */
  private CacheFolder cache() {
    return new CacheFolder(root, new Processes(notices), notices);
  }

  private void make(Path entry) throws IOException {
    made.incrementAndGet();
    new FileData("program".getBytes(StandardCharsets.UTF_8), true).writeTo(entry.resolve("bin/go"));
    FileData.of("content").writeTo(entry.resolve("lib/deep/é a.txt"));
    FileData.of("{\"_path\": \"bin/go\"}").writeTo(entry.resolve("conda-meta/go.json"));
    Files.createDirectory(entry.resolve("downloads"));
    Files.createSymbolicLink(entry.resolve("link"), Path.of("nowhere"));
  }

  static Stream<Arguments> damages() {
    String deep = "lib/deep/é a.txt";
    return Stream.of(
        damage(deep + " is cut off", at -> Files.writeString(at.resolve(deep), "con")),
        damage("bin/go is cut off", at -> Files.writeString(at.resolve("bin/go"), "")),
        damage("bin/go is missing", at -> Files.delete(at.resolve("bin/go"))),
        damage(
            "bin/go cannot be run",
            at -> at.resolve("bin/go").toFile().setExecutable(false, false)),
        damage("downloads is missing", at -> Files.delete(at.resolve("downloads"))),
        damage("link is missing", at -> Files.delete(at.resolve("link"))),
        damage("files is cut off", at -> Files.writeString(at.resolveSibling("go.files"), "")),
        damage(
            "files is garbled", at -> Files.writeString(at.resolveSibling("go.files"), "\0\nend")));
  }

  private static Arguments damage(String said, Damage damage) {
    return argumentSet(said, said, damage);
  }

  @ParameterizedTest
  @MethodSource("damages")
  void aDamagedEntryIsMadeAgainOnce(String said, Damage damage) throws IOException {
    Path entry = cache().once(Category.PACKAGES, "go", this::make);
    damage.to(entry);

    assertThat(cache().find(Category.PACKAGES, "go")).isEmpty();
    assertThat(cache().once(Category.PACKAGES, "go", this::make)).isEqualTo(entry);
    assertThat(cache().once(Category.PACKAGES, "go", this::make)).isEqualTo(entry);

    assertThat(made).hasValue(2);
    assertThat(entry.resolve("bin/go")).isExecutable().hasContent("program");
    assertThat(notices.said).singleElement().asString().contains(entry.toString(), said);
  }

  @Test
  void anAddedFileOrANewTimeIsNoDamage() throws IOException {
    Path entry = cache().once(Category.WARM, "go", this::make);
    Files.writeString(entry.resolve("lib/more"), "more");
    Files.setLastModifiedTime(entry.resolve("bin/go"), FileTime.from(Instant.now().plusSeconds(9)));

    assertThat(cache().find(Category.WARM, "go")).contains(entry);
  }

  @ParameterizedTest
  @CsvSource({"PACKAGES,false", "PACKAGES,true", "SETUP,false", "SETUP,true"})
  void anEntryOfAnEarlierReleaseIsKeptUnlessItIsDamaged(Category category, boolean damaged)
      throws IOException {
    Path entry = cache().once(category, "go", this::make);
    Files.delete(entry.resolveSibling("go.files"));
    if (damaged) {
      Files.delete(entry.resolve("bin/go"));
      Files.setLastModifiedTime(entry.resolve("bin"), FileTime.from(Instant.now().plusSeconds(9)));
    }

    cache().once(category, "go", this::make);

    assertThat(made).hasValue(damaged ? 2 : 1);
    assertThat(entry.resolveSibling("go.files")).exists();
  }

  @Test
  void anEntryThatItsReaderRefusesIsMadeAgain() throws IOException {
    Path entry = cache().once(Category.BASELINES, "go", this::make);
    Files.write(entry.resolve("bin/go"), new byte[] {-1, -1, -1, -1, -1, -1, -1});

    assertThat(read(cache())).isEqualTo("program");
    assertThat(made).hasValue(2);
  }

  @Test
  void readersAlwaysGetAWholeEntryWhileOthersDropIt() throws Exception {
    CacheFolder cache = cache();
    Callable<String> dropAndRead =
        () -> {
          cache.drop(Category.BASELINES, "go");
          return read(cache);
        };
    List<Callable<String>> users = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      users.add(i % 4 == 0 ? dropAndRead : () -> read(cache));
    }
    try (ExecutorService pool = Executors.newFixedThreadPool(4)) {
      for (Future<String> read : pool.invokeAll(users)) {
        assertThat(read.get()).isEqualTo("program");
      }
    }
    cache.drop(Category.BASELINES, "go");
    assertThat(FileOps.children(root.resolve("baselines")))
        .map(FileOps::name)
        .containsExactly("CACHEDIR.TAG");
  }

  private String read(CacheFolder cache) throws IOException {
    return cache.read(
        Category.BASELINES, "go", this::make, entry -> Files.readString(entry.resolve("bin/go")));
  }
}
