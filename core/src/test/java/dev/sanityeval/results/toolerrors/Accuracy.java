package dev.sanityeval.results.toolerrors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.testing.AgentLogs;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Measures the rules on failures whose cause is known by construction. It needs many tools, so only
 * scripts/measure-triage runs it.
 */
@Timeout(1800)
class Accuracy extends ProjectTest {
  private static final Path FOLDER = Path.of("core/src/test/resources/triage");
  private static final Pattern CASE_NUMBER = Pattern.compile("cd /tmp/cases/(\\d+) ");
  private static final String NONE = "none";

  /** No package manager keeps its default address, and nothing goes to the gateway's proxy. */
  private static String settings(Object prefix) {
    return ("unset HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy NODE_USE_ENV_PROXY"
            + " && export CONDA_PREFIX=%s PATH=%1$s/bin:/usr/bin:/bin GOTOOLCHAIN=local GOPROXY=off GOSUMDB=off GOFLAGS=-buildvcs=false"
            + " PIP_INDEX_URL=http://127.0.0.1:9/simple PIP_DISABLE_PIP_VERSION_CHECK=1"
            + " npm_config_registry=http://127.0.0.1:9 pnpm_config_registry=http://127.0.0.1:9"
            + " npm_config_fetch_retries=0 npm_config_update_notifier=false npm_config_audit=false")
        .formatted(prefix);
  }

  private static final String HELPERS =
      """
      w() { mkdir -p "$(dirname "$1")"; printf '%b\\n' "$2" > "$1"; }
      x() { w "$@"; chmod +x "$1"; }
      repo() { git init -qb main; git config user.name A; git config user.email a@example.com; w a.txt a; git add a.txt; git commit -qm a; }
      hold() { setsid "$@" < /dev/null > /dev/null 2>&1 & }
      """;

  private record Case(String layer, String preparation, String command) {}

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex"})
  void precisionAndRecall(String agent) throws Exception {
    List<Case> cases =
        Files.readAllLines(FOLDER.resolve(System.getProperty("sanity.test.cases", "cases.txt")))
            .stream()
            .filter(line -> !line.isEmpty() && !line.startsWith("#"))
            .map(line -> line.split(" § ", 3))
            .map(parts -> new Case(parts[0], parts[1], parts[2]))
            .toList();
    Map<Integer, CallClassification> verdicts = judge(record(agent, cases));
    assertThat(verdicts).hasSize(cases.size());

    int failures = 0;
    int claims = 0;
    int right = 0;
    for (int i = 0; i < cases.size(); i++) {
      String truth = cases.get(i).layer();
      String said =
          verdicts.get(i) instanceof CallClassification.Failure failure
              ? failure.rule().layer().label()
              : NONE;
      failures += truth.equals(NONE) ? 0 : 1;
      // To call a failure unknown claims nothing; to call a good call so is a false claim.
      claims += said.equals(NONE) || (said.equals("unknown") && !truth.equals(NONE)) ? 0 : 1;
      right += said.equals(truth) && !truth.equals(NONE) ? 1 : 0;
      if (!said.equals(truth)) {
        System.out.printf("%s: %s taken for %s: %s%n", agent, truth, said, cases.get(i).command());
      }
    }
    System.out.printf(
        "%s: precision %d/%d = %.1f%%, recall %d/%d = %.1f%%, with %d calls that are no failure%n",
        agent,
        right,
        claims,
        100.0 * right / claims,
        right,
        failures,
        100.0 * right / failures,
        cases.size() - failures);
    assertThat(100.0 * right / claims).isGreaterThanOrEqualTo(95);
    assertThat(100.0 * right / failures).isGreaterThanOrEqualTo(85);
  }

  /** The CLI's session file. */
  private Path record(String agent, List<Case> cases) throws Exception {
    String tools = System.getProperty("sanity.test.tools");
    String settings = settings(tools);
    Path servers =
        project
            .write("../set-up/servers.py", Files.readString(FOLDER.resolve("servers.py")))
            .normalize();
    StringBuilder script = new StringBuilder(HELPERS + "cd /tmp; hold python " + servers + "\n");
    List<String> commands =
        new ArrayList<>(List.of(settings + " && bash " + servers.resolveSibling("prepare.sh")));
    for (int i = 0; i < cases.size(); i++) {
      script.append(
          "mkdir -p /tmp/cases/%d; cd /tmp/cases/%1$d; eval %s\n"
              .formatted(i, ShellQuoting.quote(cases.get(i).preparation())));
      commands.add("%s && cd /tmp/cases/%d && %s".formatted(settings, i, cases.get(i).command()));
    }
    project.write("../set-up/prepare.sh", script + "sleep 2\n");
    // With this model, Codex waits 30 seconds for a command before it goes on.
    AgentLogs.Forms logs =
        AgentLogs.record(
            project,
            agent,
            agent.equals("codex") ? "gpt-6-sol" : "scripted",
            commands,
            List.of(tools, servers.getParent().toString()));
    try (Stream<Path> files = Files.walk(project.dir.resolve(logs.session()))) {
      Path log = files.filter(file -> file.toString().endsWith(".jsonl")).findFirst().orElseThrow();
      return Files.write(
          Path.of("target", "accuracy-" + agent + ".jsonl"), Files.readAllBytes(log));
    }
  }

  private static Map<Integer, CallClassification> judge(Path log) throws IOException {
    CallClassifier classifier = new CallClassifier(TriageRules.builtIn());
    Map<Integer, CallClassification> verdicts = new HashMap<>();
    try (InputStream in = Files.newInputStream(log)) {
      new LogScanner(
              "log",
              (call, result) -> {
                CallClassification verdict = classifier.of(call, result);
                Matcher number = CASE_NUMBER.matcher(call.target());
                if (number.find()) {
                  verdicts.put(Integer.valueOf(number.group(1)), verdict);
                }
                return verdict;
              },
              _ -> true,
              new TriageTotals())
          .read(in);
    }
    return verdicts;
  }
}
