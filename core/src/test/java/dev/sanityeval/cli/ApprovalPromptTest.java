package dev.sanityeval.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.gateway.policy.Approvals;
import dev.sanityeval.gateway.policy.PolicyRule;
import dev.sanityeval.gateway.policy.ToolCallParser;
import dev.sanityeval.support.process.Processes;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ApprovalPromptTest {
  @Test
  void whatWasTypedAheadIsNoAnswerAndTheCallCannotSteerTheTerminal() {
    StringWriter screen = new StringWriter();
    PrintWriter writer = new PrintWriter(screen);
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream("a\n".getBytes(UTF_8)), writer, writer, () -> false, () -> 0);
    terminal.setInteractive(() -> true);
    Approvals.Request question =
        new Approvals.Request(
            "native on add",
            null,
            ToolCallParser.parse("Bash:rm a\r\033[2Kls\nRule: none"),
            List.of(PolicyRule.parse("Bash", "p.toml:1")));

    Approvals.Answer answer =
        new ApprovalPrompt(terminal, new Processes(terminal), Duration.ZERO)
            .ask(question, () -> false);

    assertThat(answer).isEqualTo(Approvals.Answer.SILENCE);
    assertThat(screen.toString())
        .contains("  | command: rm a", "  | Rule: none", "\nRule: Bash (p.toml:1)", "refused")
        .doesNotContain("\033", "\r");
  }
}
