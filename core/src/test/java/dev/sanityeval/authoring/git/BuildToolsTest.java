package dev.sanityeval.authoring.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.cache.Conda;
import dev.sanityeval.environment.cache.CondaPlatform;
import dev.sanityeval.environment.cache.PackageSet;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.Installation;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.Silence;
import dev.sanityeval.testing.TestRepository;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * One small project with real dependencies for each build tool, mined with no flag that describes
 * it.
 */
@Tag("slow")
class BuildToolsTest extends ProjectTest {
  private static final Path PROJECTS = Path.of("core/src/test/resources/projects").toAbsolutePath();
  private static final String CERTIFICATES =
      "export SSL_CERT_FILE=${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}; export NODE_EXTRA_CA_CERTS=$SSL_CERT_FILE\n";

  private TestRepository shop;
  private String task;

  /**
   * @param lock makes the lock file
   */
  private String mine(String sample, String lock) throws Exception {
    shop = TestRepository.in(project, "shop");
    shop.commit(
        "Start",
        "cp -R %s/%s/before/. .\n%s(%s\n) >&2".formatted(PROJECTS, sample, CERTIFICATES, lock));
    shop.commit(
        "Add shout, which ends a label with an exclamation mark",
        "cp -R %s/%s/after/. .".formatted(PROJECTS, sample));
    Outcome outcome = project.sanity("task from-git shop -o tasks --repeat 1 --json").exits(0);
    task = text(outcome.json(), "/0/task");
    assertThat(project.read("tasks/" + task + "/README.md"))
        .containsIgnoringCase("## Interface")
        .doesNotContain("FixMarker");
    return outcome.err();
  }

  /** Puts a toolchain's programs on the PATH of the script that follows. */
  private String programsOf(String toolchain) throws IOException {
    return programsOf(
        new Toolchains(new Installation(), environment(), null).named(toolchain).packages());
  }

  private String programsOf(PackageSet packages) throws IOException {
    Processes processes = new Processes(new Silence());
    Conda conda =
        new Conda(
            new CacheFolder(Project.CACHE, processes, new Silence()),
            environment(),
            processes,
            new Silence());
    return "export PATH=" + ShellQuoting.quote(conda.install(packages) + "/bin") + ":$PATH; ";
  }

  private String python() throws IOException {
    return programsOf(
        new PackageSet(
            "python-and-uv", List.of("python=3.11", "uv=0.11"), Map.of(), CondaPlatform.name()));
  }

  private ProcessEnvironment environment() {
    return new ProcessEnvironment(project.env, project.dir);
  }

  /**
   * An agent finds nothing of the fix, applies it, and runs the tests in its own way.
   *
   * @param ownTestRun must succeed after the fix
   * @param passed how many tests count
   */
  private void anAgentSolvesIt(String ownTestRun, int passed) throws Exception {
    String patch = shop.sh("git diff HEAD^ HEAD -- . ':!*.txt' | base64 -w0");
    JsonNode trial =
        project.trialOf(
            """
            set -e
            if grep -rlas FixMarker . /var/cache/build /var/cache/downloads; then exit 8; fi
            echo %2$s | base64 -d | git apply
            %1$s
            """
                .formatted(ownTestRun, patch),
            "");
    String folder = "out/" + task.replace('/', '-');
    assertThat(text(trial, "/status") + " " + text(trial, "/agent_exit_code"))
        .as(() -> trial + logs(folder))
        .isEqualTo("pass 0");
    assertThat(trial.path("tests")).hasSize(passed);
  }

  private String logs(String folder) {
    try {
      return project.read(folder + "/agent.log") + project.read(folder + "/validation.log");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void mavenWithTwoModulesAndARedTestInTheFirst() throws Exception {
    assertThat(mine("maven", "chmod +x mvnw")).contains("Build tool: Maven", "2 pass and 1 fail");
    anAgentSolvesIt("./mvnw -q compile", 2);
  }

  @Test
  void gradle() throws Exception {
    assertThat(mine("gradle", "chmod +x gradlew")).contains("Build tool: Gradle", "gradle 9.3.1");
    anAgentSolvesIt("./gradlew test", 2);
  }

  @Test
  void pipWithACommitThatAddsADependency() throws Exception {
    assertThat(mine("pip", "echo 3.11 > .python-version")).contains("Build tool: pip");
    assertThat(project.read("tasks/" + task + "/README.md"))
        .contains("installed: requirements.txt");
    anAgentSolvesIt("pytest; python -c 'import six'", 3);
  }

  @Test
  void uvOnTheProjectsOwnPython() throws Exception {
    assertThat(mine("uv", python() + "UV_PYTHON_DOWNLOADS=never uv lock"))
        .contains("Build tool: uv");
    anAgentSolvesIt("uv run pytest; python --version | grep -F 3.11.", 3);
  }

  @Test
  void poetry() throws Exception {
    String lock =
        "UV_PYTHON_DOWNLOADS=never REQUESTS_CA_BUNDLE=$SSL_CERT_FILE POETRY_KEYRING_ENABLED=false uv tool run poetry lock";
    assertThat(mine("poetry", python() + lock)).contains("Build tool: Poetry.");
    anAgentSolvesIt("poetry run pytest", 3);
  }

  @Test
  void npmWorkspacesWithNodesRunnerAndMocha() throws Exception {
    assertThat(
            mine(
                "npm",
                programsOf("javascript")
                    + "npm install --package-lock-only --no-audit --no-update-notifier"))
        .contains("Build tool: npm");
    anAgentSolvesIt("npm test --workspace packages/a", 3);
  }

  @Test
  void pnpmWorkspacesWithVitest() throws Exception {
    String lock = "npx --yes --no-update-notifier pnpm@10.7.0 install --lockfile-only";
    assertThat(mine("pnpm", programsOf("javascript") + lock)).contains("Build tool: pnpm");
    anAgentSolvesIt("pnpm --recursive exec vitest run", 3);
  }

  @Test
  void yarnWithJest() throws Exception {
    assertThat(mine("yarn", "touch yarn.lock")).contains("Build tool: Yarn");
    anAgentSolvesIt("yarn jest", 3);
  }

  @Test
  @Tag("longest")
  void yarn4() throws Exception {
    String lock =
        "sed -i '1a \"packageManager\": \"yarn@4.9.1\",' package.json; touch yarn.lock; "
            + "YARN_ENABLE_TELEMETRY=0 YARN_NODE_LINKER=node-modules YARN_NPM_REGISTRY_SERVER=$(npm config get registry) "
            + "npx --yes --package @yarnpkg/cli-dist@4.9.1 yarn install --mode=update-lockfile";
    assertThat(mine("yarn", programsOf("javascript") + lock)).contains("Build tool: Yarn");
    anAgentSolvesIt("yarn jest", 3);
  }

  @Test
  void go() throws Exception {
    assertThat(
            mine(
                "go",
                programsOf("go") + "GOSUMDB=off GOTOOLCHAIN=local GOFLAGS=-modcacherw go mod tidy"))
        .contains("Build tool: Go");
    anAgentSolvesIt("go test ./...", 2);
  }

  @Test
  void cargoWithTestsInsideTheSource() throws Exception {
    assertThat(mine("cargo", ":")).contains("Build tool: Cargo");
    anAgentSolvesIt("cargo test", 2);

    // The agent's own tests neither help nor harm, and the warm build hides no edit.
    project.sanity("--tasks-dir tasks init " + task + " -o work").exits(0);
    String run = "--tasks-dir tasks run " + task + " -w work --hidden";
    String label = "pub fn label(n: u8) -> String { n.to_string() }\n";
    String own = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn shouts() { %s }\n}\n";
    project.write(
        "work/src/lib.rs",
        own.formatted("") + label + "pub fn shout(n: u8) -> String { label(n) }\n");
    assertThat(project.sanity(run).exits(1).out()).contains("failed: tests::shouts");
    project.write(
        "work/src/lib.rs",
        own.formatted("panic!()") + label + "pub fn shout(n: u8) -> String { label(n) + \"!\" }\n");
    project.sanity(run).exits(0);
  }
}
