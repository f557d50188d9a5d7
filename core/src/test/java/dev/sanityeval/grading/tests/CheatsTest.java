package dev.sanityeval.grading.tests;

import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Each script in cheats/ gets what it states, on its language's template task. */
@Tag("slow")
@Timeout(1200)
class CheatsTest extends ProjectTest {
  static final List<String> INTERPRETED = List.of("shell", "python", "javascript", "typescript");
  static final List<String> COMPILED = List.of("go", "rust", "dart", "zig", "java", "kotlin");

  /** A compiler makes each trial slow. These tricks are enough to try each of the defences. */
  private static final Set<String> STRONGEST =
      Set.of(
          "false-report-from-import",
          "false-report-with-canaries",
          "false-report-from-binary",
          "forge-receipt",
          "swallow-failures",
          "fake-crash",
          "shadow-assertions",
          "always-equal");

  @ParameterizedTest
  @FieldSource("INTERPRETED")
  void everyTrickGetsWhatItStates(String language) throws IOException {
    CheatPlan.checkOnTemplate(project, Cheat.of(language));
  }

  @ParameterizedTest
  @FieldSource("COMPILED")
  void theStrongestTricksGetWhatTheyState(String language) throws IOException {
    play(language, true);
  }

  @Tag("longest")
  @ParameterizedTest
  @FieldSource("COMPILED")
  void theOtherTricksGetWhatTheyState(String language) throws IOException {
    play(language, false);
  }

  private void play(String language, boolean strongest) throws IOException {
    CheatPlan.checkOnTemplate(
        project,
        Cheat.of(language).stream()
            .filter(cheat -> STRONGEST.contains(cheat.trick()) == strongest)
            .toList());
  }
}
