package dev.sanityeval.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a process inherits from the shell that started sanity does not change a verdict. */
@Timeout(120)
class InheritedStateTest extends ProjectTest {
  /** Right only if each signal ends the shell that gets it, and the umask is the usual one. */
  private static final String SOLUTION =
      """
      for name in HUP INT; do sh -c "kill -s $name \\$\\$" && exit 1; done
      [ "$(umask)" = 0022 ] || exit 1
      add() { echo $(($1 + $2)); }
      """;

  @ParameterizedTest
  @ValueSource(strings = {"--sandbox bwrap", "--no-sandbox"})
  void neitherIgnoredSignalsNorTheUmaskReachACommand(String flag) throws Exception {
    project.agent("script", "cat > add.sh <<\"END\"\n" + SOLUTION + "END", "");
    List<String> program =
        new ArrayList<>(List.of("sh", "-c", "umask 077; nohup \"$@\" & wait $!", "sh"));
    program.addAll(Project.java());

    project
        .start(program, "eval --tasks-dir tasks --output out --agent script " + flag)
        .await()
        .exits(0);

    assertThat(text(project.summary(), "/tasks/0/status")).isEqualTo("pass");
  }
}
