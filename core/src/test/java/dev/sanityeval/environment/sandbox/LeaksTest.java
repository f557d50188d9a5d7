package dev.sanityeval.environment.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Installation;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LeaksTest extends ProjectTest {
  private static final String SEARCH =
      "grep -rIls 'marker-of[-]' / --exclude-dir=proc --exclude-dir=usr --exclude-dir=dev --exclude-dir=etc";

  @Test
  void twoParallelAgentsFindNeitherAnswersNorEachOther() throws IOException {
    AddTask.write(project, "other");
    Files.createDirectory(project.dir.resolve("meeting"));
    project.write(
        "sanity.toml",
        "[sandbox]\nshared_readwrite_dirs = [\"%s/meeting\"]\n".formatted(project.dir));
    // Each plants markers, waits for the other, and then looks.
    project.agent(
        "spy",
        """
        me=$(grep -o 'task [a-z]*' README.md | tr -d ' ')
        echo "marker-of""-$me" | tee mine /tmp/mine $HOME/mine /dev/shm/mine > /dev/null
        meet() { touch %1$s/meeting/$1-$me; until [ $(ls %1$s/meeting | grep -c $1) = 2 ]; do sleep 0.05; done; }
        meet planted
        %2$s | xargs cat /dev/shm/mine | grep -v $me
        meet searched; echo searched
        """
            .formatted(project.dir, SEARCH),
        "");
    project.eval("spy", "--parallel 2 --timeout 60").exits(0);
    assertThat(project.read("out/shell-add/agent.log")).isEqualTo("searched\n");
    assertThat(project.read("out/shell-other/agent.log")).isEqualTo("searched\n");
  }

  @Test
  void sharingTheWholeProjectStillHidesTasksResultsAndSecrets() throws IOException {
    project.write("notes.txt", "marker-of-the-notes");
    for (String secret :
        List.of(
            ".env",
            "deep/.env.local",
            ".ssh/id",
            "repo/.git/config",
            "private/file",
            "eval-results/old/x",
            "named/.env")) {
      project.write(secret, "marker-of-" + secret);
    }
    project.write(
        "sanity.toml",
        """
        # marker-of-the-configuration
        [sandbox]
        shared_readonly_dirs = ["%1$s", "%1$s/named/.env", "%1$s/private/file", "missing"]
        readable_denylist = ["private"]
        """
            .formatted(project.dir));
    project.agent("spy", SEARCH + " | sort; ls " + project.dir + "/out", "");
    assertThat(project.eval("spy", "").exits(0).err()).contains("missing does not exist");
    assertThat(project.read("out/shell-add/agent.log").lines())
        .containsExactly(project.dir + "/named/.env", project.dir + "/notes.txt");
  }

  @Test
  void sharingOurOwnJarShowsNoBuiltInTask() throws IOException {
    Path own = new Installation().ownFiles().getFirst();
    project.write(
        "sanity.toml", "[sandbox]\nshared_readonly_dirs = [\"%s\"]\n".formatted(own.getParent()));
    project.trialOf("ls -A " + own + "; echo listed", "");
    assertThat(project.read("out/shell-add/agent.log"))
        .endsWith("listed\n")
        .doesNotContain("sanity\n");
  }

  @Test
  void sharedAndPrivateFoldersAppearWhereTheKeysSay() throws IOException {
    project.write("../home/notes/a", "from home\n");
    project.write("../home/state/b", "");
    project.write(
        "sanity.toml",
        """
        [sandbox]
        shared_readonly_dirs = ["~/notes"]
        shared_readwrite_dirs = ["state"]
        writable_dirs = ["/scratch", ".cache"]
        """);
    project.trialOf(
        "cat ~/notes/a; touch ~/notes/x 2>/dev/null; echo written > ~/state/b; touch /scratch/x ~/.cache/x && echo private",
        "");
    assertThat(project.read("out/shell-add/agent.log")).isEqualTo("from home\nprivate\n");
    assertThat(FileOps.filesBelow(project.home).keySet())
        .containsExactly(".config/sanity/signing/key.pem", "notes/a", "state/b");
    assertThat(project.read("../home/state/b")).isEqualTo("written\n");
  }

  @Test
  void noOutputFileHoldsASecretThatTheAgentWasGiven() throws IOException {
    String secret = "sk-dummy-0123456789";
    project.env.put("MY_TOKEN", secret);
    AddTask.write(project, "other");
    project.agent(
        "leaky",
        """
        env; touch "$T.txt" "$T.sh"; printf %%s "${T%%????}"; sleep 0.1; echo "${T#"${T%%????}"}"
        %s; echo "echo 'not ok - $T'; echo $T: syntax error; exit 1" >> add.sh
        if grep -q other README.md; then echo "$T" >> run.sh; fi
        """
            .formatted(AddTask.SOLVE),
        "env = { T = \"${MY_TOKEN}\" }");
    Outcome outcome = project.eval("leaky", "--keep-workspaces -v").exits(0);
    assertThat(project.filesWith("out", secret)).isEmpty();
    assertThat(outcome.out() + outcome.err()).doesNotContain(secret);
    assertThat(project.filesWith("out", "[redacted]"))
        .contains(
            "shell-add/agent.log",
            "shell-add/validation.log",
            "shell-add/solution/add.sh",
            "shell-other/integrity-files/run.sh.actual",
            "summary.json");
    assertThat(project.summary().at("/tasks/0/credentials_inside").asBoolean()).isTrue();
  }

  @Test
  @Tag("slow")
  void whatOneTrialWritesIntoTheCachesTheNextDoesNotSee() throws IOException {
    project.env.put("SANITY_CACHE_DIR", project.root + "/cache");
    project.env.put("ANTHROPIC_API_KEY", "dummy-key-for-nobody");
    project.write("tasks/shell/warm/neutral.txt", "");
    AddTask.write(project, "other");
    project.write(
        "tasks/shell/toolchain.toml",
        """
        report = "tap"
        env = { BUILD = "{cache}", FETCHED = "{downloads}" }
        warm.script = 'ls > $BUILD/warm'
        warm.folder = "warm"
        """);
    for (String slug : List.of("add", "other")) {
      project.append(
          "tasks/shell/" + slug + "/task.toml",
          """
          [setup]
          command = "sh"
          args = ["-c", "mkdir deps; (ls; env) > deps/seen; echo fetched > $FETCHED/a; echo locked > lock"]
          outputs = ["deps", "lock"]
          """);
    }
    String dirty =
        "ls $BUILD $FETCHED deps | grep -c dirty; touch $BUILD/dirty $FETCHED/dirty deps/dirty";
    project.agent(
        "writer",
        "cat $BUILD/warm $FETCHED/a lock; grep -cE 'hidden_test|solution|dummy-key' deps/seen; %1$s; echo '%1$s' >> add.sh"
            .formatted(dirty),
        "");
    project.eval("writer", "").exits(0);
    for (String slug : List.of("add", "other")) {
      assertThat(project.read("out/shell-" + slug + "/agent.log"))
          .isEqualTo("neutral.txt\nfetched\nlocked\n0\n0\n");
      assertThat(project.read("out/shell-" + slug + "/validation.log")).startsWith("0\n");
    }
  }

  @Test
  @Tag("slow")
  void setUpGetsThePackageManagersSettingsWithoutTheirKeys() throws IOException {
    project.env.put("SANITY_CACHE_DIR", project.root + "/cache");
    project.write(
        "../home/.toolrc",
        "registry=http://me:hunter2@127.0.0.1/\n//127.0.0.1/:_authToken=hunter2\n");
    project.write(
        "tasks/shell/toolchain.toml", "report = \"tap\"\nsetup.pass_files = [\".toolrc\"]\n");
    try (MockServer registry =
        new MockServer(
            (_, exchange) -> MockServer.send(exchange, 200, "text/plain", "package\n"))) {
      project.append(
          "tasks/shell/add/task.toml",
          """
          [setup]
          command = "sh"
          args = ["-c", "(curl -s %s; cat ~/.toolrc) > got"]
          outputs = ["got"]
          """
              .formatted(registry.url()));
      project.trialOf("cat got; curl -s " + registry.url() + " || echo offline", "");
      assertThat(project.read("out/shell-add/agent.log"))
          .isEqualTo("package\nregistry=http://127.0.0.1/\noffline\n");
      assertThat(registry.requests).hasSize(1);
    }
  }
}
