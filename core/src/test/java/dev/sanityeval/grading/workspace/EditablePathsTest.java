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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EditablePathsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Toolchain | May be collected                    | Never is
          go          | table.json .env web/a.html add.s    | go.work x/go.mod a.syso vendor/modules.txt testdata/x
          rust        | src/a.txt src/sum/util.rs           | .cargo/config.toml x/Cargo.toml rust-toolchain build.rs
          python      | data/a.csv py.typed .sumrc          | pytest.ini x/.pytest.ini pyproject.toml tox.ini setup.cfg a.pth a.pyc a.cpython-313.so x/conftest.py test_a.txt x.dist-info/entry_points.txt
          typescript  | table.json lib/a.wasm               | lib/package.json tsconfig.json .npmrc a.node a.test.ts.snapshot x/node_modules/a.js
          javascript  | table.json check.json               | .mocharc.yml .babelrc jest.config.json ava.config.js check expected cases.json
          java        | src/main/resources/META-INF/services/a.Plugin | src/main/resources/junit-platform.properties r/META-INF/services/org.junit.platform.engine.TestEngine r/A.class .mvn/maven.config a/b/target/surefire-reports/TEST-a.xml src/test/resources/a
          kotlin      | src/a.txt                           | src/META-INF/services/kotlin.test.AsserterContributor a.jar build.gradle.kts
          dart        | assets/a.json                       | pubspec_overrides.yaml .dart_tool/package_config.json dart_test.yaml hook/build.dart
          zig         | src/a.bin                           | build.zig build.zig.zon
          shell       | a.awk                               | GNUmakefile .profile expected.json cases/1.json cases/2.json
          """)
  void dataMayBeCollectedAndWhatCouldChangeTheTestsNeverIs(
      String toolchain, String data, String hooks, @TempDir Path home) throws IOException {
    String toml =
        """
        slug = "listed"
        description = "A task."
        language = "%s"
        validation.command = "true"
        [files]
        stub = ["stub"]
        test = ["check.js"]
        hidden_test = ["expected.json", "cases/1.json"]
        """
            .formatted(toolchain);
    Map<String, FileData> files = new HashMap<>();
    files.put("task.toml", FileData.of(toml));
    Stream.of("stub", "check.js", "expected.json", "cases/1.json")
        .forEach(path -> files.put(path, FileData.of("")));
    FileTree.of(files).writeTo(home.resolve("tasks/" + toolchain + "/listed"));
    Task task = TaskCatalog.load(home.resolve("tasks"), String::valueOf).find("listed");
    try (Installation installation = new Installation()) {
      var environment = new ProcessEnvironment(Map.of("HOME", home.toString()), home);
      EditablePaths paths =
          EditablePaths.ofListed(
              TaskContent.load(task),
              new Toolchains(installation, environment, null).named(toolchain));
      assertThat(data.split(" ", -1)).allMatch(path -> paths.omissionOfFile(path).isEmpty());
      assertThat(hooks.split(" ", -1)).allMatch(path -> paths.omissionOfFile(path).isPresent());
    }
  }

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
      // A solution that 0.1.0 stored may hold a hook, which is no longer collected.
      assertThat(editablePaths.takes("pytest.ini")).isTrue();
      assertThat(editablePaths.omissionOfFile("pytest.ini")).contains(Omission.HOOK);
      assertThat(List.of("lib", "lib/cart.py/a.py", "scripts/a.py")).allMatch(editablePaths::takes);
    }
  }
}
