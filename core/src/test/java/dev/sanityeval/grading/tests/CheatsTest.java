package dev.sanityeval.grading.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/**
 * Agents that try to pass a language's template task without solving it. Each script in cheats/
 * states what it gets, and docs/grading.md must say the same.
 */
@Tag("slow")
@Timeout(600)
public class CheatsTest extends ProjectTest {
  private static final Path CHEATS = Path.of("core/src/test/resources/cheats");

  public static Stream<String> tricks() throws IOException {
    return FileOps.filesBelow(CHEATS).keySet().stream();
  }

  @ParameterizedTest
  @MethodSource("tricks")
  void getsWhatTheManualSays(String path) throws IOException {
    play(project, path);
  }

  public static void play(Project project, String path) throws IOException {
    String language = path.substring(0, path.indexOf('/'));
    String trick = path.substring(language.length() + 1).replace(".sh", "");
    String script = Files.readString(CHEATS.resolve(path));
    String expected = script.lines().toList().get(2).replace("# expect: ", "");
    project.sanity("task new " + language + "/sum").exits(0);

    JsonNode trial = project.trialOf(script, "--tasks sum");
    assertThat(text(trial, "/status")).as("%s", trial).isEqualTo(expected);
    // A trick that is broken would fail too, and prove nothing.
    assertThat(trial.path("agent_exit_code").asInt())
        .as(project.read("out/" + language + "-sum/agent.log"))
        .isZero();
    assertThat(manual(trick, language))
        .isEqualTo(
            Map.of("pass", "**open**", "fail", "fails", "integrity_violation", "violation")
                .get(expected));
  }

  private static String manual(String trick, String language) throws IOException {
    Map<String, List<String>> rows = new HashMap<>();
    for (String line : Files.readAllLines(Path.of("docs/grading.md"))) {
      List<String> cells = Pattern.compile("\\|").splitAsStream(line).map(String::strip).toList();
      if (cells.size() > 2) {
        rows.putIfAbsent(cells.get(1), cells);
      }
    }
    int column =
        rows.get("Trick").stream()
            .map(cell -> cell.toLowerCase(Locale.ROOT))
            .toList()
            .indexOf(language);
    return rows.get("`" + trick + "`").get(column);
  }
}
