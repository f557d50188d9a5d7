package dev.sanityeval.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.ManualTicker;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyEnforcerTest {
  @ParameterizedTest
  @CsvSource({
    "Bash:ls, ONCE, true, 0",
    "Bash:git push, ONCE, true, 60",
    "Bash:git push, ALWAYS, true, 30",
    "Bash:git push, NO, false, 60"
  })
  void onlyTheTimeSpentOnApprovalsCountsAsWaiting(
      String call, Approvals.Answer answer, boolean allowed, int waitedSeconds) {
    ManualTicker ticker = new ManualTicker();
    PolicyRules rules =
        new PolicyRules(
            "the policy", null, List.of(), List.of(PolicyRule.parse("Bash:git push", "policy:1")));
    Approvals approvals =
        new Approvals((_, _) -> {
          ticker.advance(Duration.ofSeconds(30));
          return answer;
        });
    Permissions permissions = new Permissions(Policy.NONE.tightenedBy(rules), null, Hooks.NONE);
    PolicyEnforcer enforcer = new PolicyEnforcer(permissions, "task", "agent", approvals, ticker);
    PathContext paths = new PathContext("/workspace", "/home/agent", PathContext.Links.NONE);
    for (int i = 0; i < 2; i++) {
      assertThat(enforcer.decide(null, ToolCallParser.parse(call), paths).allowed())
          .isEqualTo(allowed);
      ticker.advance(Duration.ofMinutes(5));
    }
    assertThat(enforcer.waited()).hasSeconds(waitedSeconds);
  }
}
