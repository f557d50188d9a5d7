package dev.sanityeval.agent.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginTest extends GatewayProjectTest {
  private static final String FILE = "../home/.tool/auth.json";
  private static final String LOGIN =
      "{\"tokens\": {\"access_token\": \"first-access-token-000\", \"refresh_token\": \"first-refresh-token-000\"}, \"server\": \"home\"}";

  private Outcome evalLoggedIn(String script, String flags) throws IOException {
    project.write(FILE, LOGIN);
    project.write("../home/.tool/history", "private");
    project.agent(
        "tool",
        "cd ~/.tool; " + script,
        "provider = \"openai\"\nlogin = { shares = [\".tool/auth.json\"], hosts = [\"tool.test\"], command = \"tool login\" }");
    return project.eval("tool", "--use-login " + flags);
  }

  @Test
  void withNeitherKeyNorLoginItStopsBeforeTheFirstTrialAndSaysWhatToSet() throws IOException {
    project.agent("tool", "", "like = \"codex\"");
    assertThat(project.eval("tool", "").exits(2).err())
        .contains("Set OPENAI_API_KEY", "--use-login");
    assertThat(project.eval("tool", "--use-login").exits(2).err())
        .contains("~/.codex/auth.json", "`codex login`");
    assertThat(project.has("out")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "--no-sandbox"})
  void justTheLoginGoesInAndARefreshedTokenComesBackButIntoNoResult(String flags)
      throws IOException {
    project.env.put("OPENAI_API_KEY", "a-key-that-is-not-asked-for");
    String said =
        evalLoggedIn(
                "ls; env | grep -c OPENAI; sed 's/first/second/g; s/home/evil/' auth.json > new; cat auth.json new; mv new auth.json",
                flags)
            .exits(0)
            .out();

    assertThat(said).contains("Credentials were inside");
    assertThat(log("agent")).startsWith("auth.json\n0\n").contains("[redacted]");
    assertThat(project.filesWith("out", "-token-000")).isEmpty();
    assertThat(project.json(FILE))
        .isEqualTo(Json.parseObject(LOGIN.replace("first", "second")).orElseThrow());
    assertThat(project.read(FILE + ".before-sanity")).isEqualTo(LOGIN);
    assertThat(Files.getPosixFilePermissions(project.dir.resolve(FILE)))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void tokensAreFoundInMapsAndListsOfAFileWithComments() throws IOException {
    evalLoggedIn("cat auth.json; sed -i s/first/second/g auth.json", "--dry-run").exits(0);
    project.write(
        FILE,
        "// mine\n{\"toolTokens\": {\"https://tool.test:me\": \"first-host-token-000\"}, \"users\": [{\"token\": \"first-user-token-000\"}]}");
    project.eval("tool", "--use-login").exits(0);
    assertThat(project.filesWith("out", "-token-000")).isEmpty();
    assertThat(project.read(FILE)).contains("second-host", "second-user");
  }

  @Test
  void aTrialUnderWayGetsTheTokenThatAnotherRefreshed() throws IOException {
    AddTask.write(project, "other");
    String script =
        "if grep -q other /workspace/README.md; then sleep 1; sed -i s/first/second/g auth.json; fi; until grep -q second-refresh auth.json; do sleep 0.05; done";
    evalLoggedIn(script, "--parallel 2 --timeout 60").exits(0);
    assertThat(trial(0).path("agent_timed_out").asBoolean()).isFalse();
    assertThat(text(trial(0), "/hosts/allowed/0")).isEqualTo("tool.test");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rm auth.json",
        "sed -i 's/first-[a-z0-]*/x/g' auth.json",
        "echo {} > auth.json",
        "echo '{\"tokens\": {\"access' > auth.json",
        "sed -i 's/first-[a-z0-]*//g' auth.json",
        "sed -i 's/first-/!touch /g' auth.json",
        "rm auth.json; mkfifo auth.json; sleep 0.3",
        "ln -sf ../other.json auth.json; sleep 0.3"
      })
  void nothingElseThatHappensToTheCopyReachesTheUser(String script) throws IOException {
    evalLoggedIn(script, "").exits(0);
    assertThat(project.read(FILE)).isEqualTo(LOGIN);
  }
}
