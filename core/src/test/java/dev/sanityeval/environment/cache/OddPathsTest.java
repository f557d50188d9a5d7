package dev.sanityeval.environment.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The cache and the other folders at paths that a shell, YAML, PATH or a mount might split. */
@Timeout(600)
class OddPathsTest extends ProjectTest {
  private static final String ODD = "a,b c:d\"e'f$g\\h#[é]";
  private static final String LONG = "l".repeat(150) + "/" + "m".repeat(150);

  @Test
  @Tag("slow")
  void aRealInstallAndARunWorkWithNoHomeAndWriteNowhereElse() throws Exception {
    Path odd = Files.createDirectories(project.root.resolve("odd").resolve(ODD).resolve(LONG));
    project.write(
        "tasks/shell/toolchain.toml",
        """
        packages = ["jq=1.8"]
        report = "tap"
        version_command = ["jq", "--version"]
        warm.script = "echo warm > /var/cache/build/file"
        """);
    project.agent("script", "command -v jq; cat /var/cache/build/file; " + AddTask.SOLVE, "");
    Files.move(project.dir.resolve("tasks"), odd.resolve("tasks"));
    // A relative path, through a link.
    Files.createSymbolicLink(project.dir.resolve("link"), odd);
    project.env.put("SANITY_CACHE_DIR", "link/cache");
    project.env.put("TMPDIR", Files.createDirectory(odd.resolve("tmp")).toString());
    project.env.remove("HOME");
    List<String> command = new ArrayList<>(Project.java("-Duser.home=" + project.home));
    command.addAll(List.of("eval", "--tasks-dir", odd + "/tasks", "--output", odd + "/out"));

    project.start(command, "--agent script").await().exits(0);

    assertThat(text(project.json("link/out/summary.json"), "/tasks/0/status")).isEqualTo("pass");
    assertThat(project.read("link/out/shell-add/agent.log"))
        .containsPattern("^/run/packages/shell-.*/bin/jq\nwarm");
    assertThat(names(project.root.resolve("odd"))).containsExactly(ODD);
    assertThat(names(odd)).containsExactly("cache", "out", "tasks", "tmp");
    assertThat(names(project.dir)).containsExactly("agents", "link", "sanity.toml");
    assertThat(names(project.home)).containsExactly(".config");
  }

  @Test
  @Tag("slow")
  void theLauncherInstallsIntoItsCacheAndNowhereElse() throws Exception {
    Path odd = project.root.resolve("odd").resolve(ODD);
    project.env.put("SANITY_CACHE_DIR", odd.toString());
    String script = ShellQuoting.quote(Path.of("scripts/jdk.sh").toAbsolutePath().toString());

    String install = "; \"$(conda_prefix bin/jq jq=1.8)/bin/jq\" --version";
    assertThat(project.shell(". " + script + install).exits(0).out()).startsWith("jq-1.8");

    assertThat(names(project.root.resolve("odd"))).containsExactly(ODD);
    assertThat(names(project.dir)).containsExactly("tasks");
    assertThat(names(project.home)).isEmpty();
  }

  @Test
  void aCacheThatCannotBeUsedIsNamedAsTheCause() throws Exception {
    project.env.put("SANITY_CACHE_DIR", project.write("file", "") + "/cache");
    assertThat(project.eval("reference", "--no-sandbox").exits(3).err())
        .contains("Cannot write to the cache folder", "SANITY_CACHE_DIR");

    project.env.put("SANITY_CACHE_DIR", "a:b");
    assertThat(project.sanity("toolchain install go --no-sandbox").exits(3).err())
        .contains("a:b, is over", "SANITY_CACHE_DIR");

    // What Java gives a user who has no account.
    project.env.keySet().removeAll(List.of("HOME", "SANITY_CACHE_DIR"));
    String eval = "eval --tasks-dir tasks --agent reference --no-sandbox --output other";
    assertThat(project.start(Project.java("-Duser.home=?"), eval).await().exits(3).err())
        .contains("because HOME is not set");
    assertThat(project.has("?")).isFalse();
  }

  private static List<String> names(Path folder) throws IOException {
    return FileOps.children(folder).stream().map(FileOps::name).toList();
  }
}
