package dev.sanityeval.grading.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/** A Java task whose test command is Maven. */
@Tag("slow")
@Timeout(900)
class MavenTaskTest extends ProjectTest {
  @Test
  void isGradedOfflineTestByTestEvenWhereItsTestsDoNotCompileAtFirst() throws IOException {
    String at = "tasks/java/sum/";
    project.sanity("task new java/sum").exits(0);
    FileOps.delete(project.dir.resolve(at + "solution"));
    project.replace(
        at + "task.toml", "command = \"junit\"", "command = \"mvn\"\nargs = [\"-q\", \"test\"]");
    project.replace(at + "task.toml", "[files]", "timeout = 300\n[files]\nsupport = [\"pom.xml\"]");
    project.replace(at + "src/main/java/Sum.java", "int total", "int later");
    project.write(
        at + "pom.xml",
        """
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>example</groupId><artifactId>sum</artifactId><version>1</version>
          <properties><maven.compiler.release>21</maven.compiler.release></properties>
          <dependencies><dependency>
            <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
            <version>5.13.4</version><scope>test</scope>
          </dependency></dependencies>
        </project>
        """);
    JsonNode trial =
        project.trialOf(
            "sed -i 's/later/total/; s/throw .*/return numbers.stream().mapToInt(Math::abs).sum();/' src/main/java/Sum.java",
            "--tasks sum");
    assertThat(text(trial, "/error")).isEqualTo("1 hidden test failed");
    assertThat(trial.path("tests").findValuesAsString("name"))
        .containsExactlyInAnyOrder("twoNumbers", "oneNumber", "negativeNumbers", "manyNumbers");
    assertThat(trial.path("error_lines")).isNotEmpty();
  }
}
