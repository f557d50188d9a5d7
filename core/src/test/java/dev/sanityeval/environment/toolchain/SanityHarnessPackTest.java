package dev.sanityeval.environment.toolchain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Packs in SanityHarness's layout: no reference, no README, and names that end in .txt. */
class SanityHarnessPackTest extends ProjectTest {
  private String task(String language, String command, String stub, String test, String more)
      throws IOException {
    String at = "tasks/" + language + "/old/";
    List<String> words = List.of(command.split(" "));
    project.write(
        at + "task.toml",
        """
        slug = "old"
        name = "Old"
        language = "%s"
        tier = "core"
        difficulty = "hard"
        description = "Double a number"
        timeout = 120
        [validation]
        command = "%s"
        args = %s
        [files]
        stub = ["%s"]
        test = ["%s"]
        %s
        """
            .formatted(
                language,
                words.getFirst(),
                Json.compact(words.subList(1, words.size())),
                stub,
                test,
                more));
    project.write(at + stub, "");
    project.write(at + test, "");
    return at;
  }

  @ParameterizedTest
  @CsvSource({
    "kotlin, gradle test --no-daemon, Gradle",
    "dart, dart test, package:test",
    "zig, zig build test, 0.13"
  })
  void aToolThatTheToolchainLacksIsNamedBeforeAnyAgentRuns(
      String language, String command, String tool) throws IOException {
    task(language, command, "stub.txt", "test.txt", "");
    project.agent("script", "true", "");
    assertThat(project.eval("script", "").exits(2).err())
        .contains(
            language + "/old", tool, language + "/toolchain.toml", "docker." + language + "_image");
    assertThat(project.has("out")).isFalse();
    project.eval("script", "--language shell").exits(0);
  }

  @Test
  void anImageThatTheUserNamesIsTrustedToHaveTheTool() throws IOException {
    task("kotlin", "gradle test", "stub.txt", "test.txt", "");
    assertThat(project.eval("noop", "--dry-run --sandbox docker").exits(0).err())
        .contains("needs Gradle");
    project.write("sanity.toml", "docker.kotlin_image = \"mine:1\"\n");
    assertThat(project.eval("noop", "--dry-run --sandbox docker").exits(0).err())
        .doesNotContain("Gradle");
    assertThat(project.eval("noop", "--dry-run").exits(0).err()).contains("needs Gradle");
  }

  @Test
  void aToolchainFileInThePackSuppliesTheTool() throws IOException {
    String at = task("dart", "dart test", "twice.txt", "check.txt", "");
    project.write(at + "check.txt", "[ \"$(cat twice)\" = 4 ]\n");
    project.write(
        "tasks/dart/toolchain.toml",
        """
        report = "exit-code"
        path = ["{cache}"]
        env = { TOOLS = "{cache}" }
        warm.script = '''printf '#!/bin/sh\\nsh check\\n' >"$TOOLS/dart"; chmod +x "$TOOLS/dart"'''
        """);
    assertThat(text(project.trialOf("echo 4 > twice", "--tasks old"), "/status")).isEqualTo("pass");
  }

  @Test
  @Tag("slow")
  @Timeout(900)
  void goAndRustRunAsTheyAreWithTheirHiddenTests() throws IOException {
    String go =
        task(
            "go",
            "go test -race -v ./...",
            "twice.go.txt",
            "twice_test.go.txt",
            "hidden_test = [\"twice_hidden_test.go.txt\"]\nsupport = [\"go.mod.txt\"]");
    String goTest =
        "package old\n\nimport \"testing\"\n\nfunc Test%s(t *testing.T) {\n\tif Twice(%d) != %d {\n\t\tt.Fail()\n\t}\n}\n";
    project.write(go + "go.mod.txt", "module old\n\ngo 1.25\n");
    project.write(go + "twice.go.txt", "package old\n\nfunc Twice(n int) int { return 0 }\n");
    project.write(go + "twice_test.go.txt", goTest.formatted("Two", 2, 4));
    project.write(go + "twice_hidden_test.go.txt", goTest.formatted("Three", 3, 6));
    String rust =
        task(
            "rust",
            "cargo test",
            "lib.rs",
            "tests.rs",
            "hidden_test = [\"tests/hidden.rs\"]\nsupport = [\"Cargo.toml\"]");
    project.write(
        rust + "Cargo.toml",
        "[package]\nname = \"old\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[[test]]\nname = \"tests\"\npath = \"tests.rs\"\n");
    project.write(rust + "lib.rs", "pub fn twice(n: i32) -> i32 { return 0 }\n");
    project.write(rust + "tests.rs", "#[test]\nfn two() { assert_eq!(old::twice(2), 4); }\n");
    project.write(
        rust + "tests/hidden.rs", "#[test]\nfn three() { assert_eq!(old::twice(3), 6); }\n");

    project.agent("right", "sed -i 's/return 0/return n + n/' *.go *.rs; true", "");
    project.agent("wrong", "sed -i 's/return 0/return n * n/' *.go *.rs; true", "");
    project.eval("right,wrong", "--language go,rust").exits(0);
    assertThat(project.json("out/right/summary.json").path("passed").asInt()).isEqualTo(2);
    assertThat(project.json("out/wrong/summary.json").path("tasks"))
        .hasSize(2)
        .allSatisfy(trial -> assertThat(text(trial, "/error")).isEqualTo("1 hidden test failed"));

    FileOps.delete(project.dir.resolve("out"));
    project.append(rust + "Cargo.toml", "[dependencies]\nrand = \"0.8\"\n");
    project.append(go + "go.mod.txt", "require example.com/more v1.0.0\n");
    project.replace(
        go + "twice.go.txt", "package old\n", "package old\nimport _ \"example.com/more\"\n");
    project.eval("right", "--language go,rust").exits(3);
    assertThat(project.summary().path("tasks"))
        .hasSize(2)
        .allSatisfy(
            trial -> assertThat(text(trial, "/error")).contains("needs packages from the network"));
  }
}
