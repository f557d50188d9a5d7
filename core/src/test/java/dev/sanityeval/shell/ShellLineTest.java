package dev.sanityeval.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class ShellLineTest {
  private static List<Effect> effects(String line) {
    return ShellLine.read(line, Folders.of("/workspace")).effects();
  }

  @Test
  void aHereDocumentInQuotesIsOnlyText() {
    assertThat(effects("cat > a.txt <<'EOF'\n$(git push)\nEOF\n"))
        .containsExactly(
            new Effect.File("/workspace/a.txt", "a.txt", true, false),
            new Effect.Command(List.of(Word.literal("cat")), false));
  }

  @Test
  void aRedirectionIsTakenFromEachFolderThatTheShellMayBeIn() {
    assertThat(effects("cd src && : > a; : > b"))
        .filteredOn(Effect.File.class::isInstance)
        .extracting(effect -> ((Effect.File) effect).path())
        .containsExactly("/workspace/src/a", "/workspace/b", "/workspace/src/b");
  }

  @Test
  void aLinePastALimitIsRefused() {
    for (String line :
        List.of(
            "( ".repeat(9999),
            "ls && ".repeat(9999),
            "env ".repeat(9999) + "ls",
            "echo " + "${a:-".repeat(9999))) {
      assertThatThrownBy(() -> effects(line)).isInstanceOf(Unclear.class);
    }
  }
}
