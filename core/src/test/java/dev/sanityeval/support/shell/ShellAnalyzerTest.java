package dev.sanityeval.support.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class ShellAnalyzerTest {
  private static List<ShellEffect> effects(String line) {
    return ShellAnalyzer.read(line, WorkingDirectories.of("/workspace")).effects();
  }

  @Test
  void aHereDocumentInQuotesIsOnlyText() {
    assertThat(effects("cat > a.txt <<'EOF'\n$(git push)\nEOF\n"))
        .containsExactly(
            new ShellEffect.File("/workspace/a.txt", "a.txt", true, false),
            new ShellEffect.Command(List.of(ShellWord.literal("cat")), false));
  }

  @Test
  void aRedirectionIsTakenFromEachFolderThatTheShellMayBeIn() {
    assertThat(effects("cd src && : > a; : > b"))
        .filteredOn(ShellEffect.File.class::isInstance)
        .extracting(effect -> ((ShellEffect.File) effect).path())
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
      assertThatThrownBy(() -> effects(line)).isInstanceOf(UnanalyzableException.class);
    }
  }
}
