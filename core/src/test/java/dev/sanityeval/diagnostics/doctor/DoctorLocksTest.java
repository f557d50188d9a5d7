package dev.sanityeval.diagnostics.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.DoctorProjectTest;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.Running;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DoctorLocksTest extends DoctorProjectTest {
  @Test
  void fixClearsEmptyLocksInEveryWorktreeAndKeepsAllElse() throws Exception {
    sh(
        """
        git worktree add -q ../other; git worktree lock ../other
        touch .git/worktrees/other/index.lock .git/refs/heads/main.lock .git/some-tool.lock yarn.lock
        echo work >staged.txt; cp .git/index copy; GIT_INDEX_FILE=copy git add staged.txt; mv copy .git/index.lock
        """);
    assertThat(project.shell("git -C ../other add -A").exits(128).err()).contains("index.lock");

    doctor("../other", 1);

    assertThat(all("lock.git")).hasSize(3).allMatch(check -> check.startsWith("fail: "));
    String kept = all("lock.git").getFirst();
    assertThat(kept)
        .contains("may hold staged work")
        .doesNotContain("rm ", "delet", "remov", "--fix");
    assertThat(sh(advice(kept))).contains("staged.txt");
    assertThat(all("lock.git").getLast()).contains("worktrees/other/index.lock is stale");

    Outcome fixed = project.sanity("doctor --fix --json").exits(1);

    keep(fixed);
    assertThat(fixed.err())
        .contains(
            "Clearing " + project.dir + "/.git/refs/heads/main.lock",
            "Leaving " + project.dir + "/.git/index.lock");
    assertThat(report().path("cleared")).hasSize(2);
    assertThat(only("lock.git")).isEqualTo(kept);
    assertThat(
            Stream.of(
                ".git/index.lock",
                ".git/some-tool.lock",
                "yarn.lock",
                ".git/worktrees/other/locked"))
        .allMatch(project::has);
    sh("git -C ../other add -A");
  }

  @Test
  void theEmptyLockOfARunningGitOrOfAnEditorIsLeft() throws Exception {
    // git holds the lock, empty, for as long as this filter runs.
    project.program(
        "filter", "#!/bin/sh\necho waiting >&2; while [ ! -e go ]; do sleep 0.05; done; cat\n");
    sh(
        "echo 'new filter=slow' >.gitattributes; git config filter.slow.clean ./filter; echo x >new");
    try (Running git = project.start(List.of("git", "add", "new"), "")) {
      git.until(() -> Files.readString(git.err()).contains("waiting"));
      assertThat(project.read(".git/index.lock")).isEmpty();
      doctor("--fix", 0);
      assertThat(only("lock.git"))
          .startsWith("warn: ")
          .containsPattern("held by process \\d+ \\(git\\)");
      project.write("go", "");
      git.await().exits(0);
    }
    try (OutputStream _ = Files.newOutputStream(project.dir.resolve(".git/index.lock"))) {
      doctor("--fix", 0);
      assertThat(only("lock.git")).contains("held by process " + ProcessHandle.current().pid());
    }
  }

  @Test
  void theCommandRunsStraightAfterInTheFolderAndGivesItsOutputAndExitCode() throws Exception {
    project.program(
        "tasks/commit",
        "#!/bin/sh\ngit commit -qm \"$1\" --allow-empty && git log -1 --format=%s; exit 7\n");
    project.write(".git/index.lock", "");

    Outcome outcome = project.start("doctor tasks --fix -- ./commit --json").await().exits(7);

    assertThat(outcome.out()).isEqualTo("--json\n");
    assertThat(outcome.err()).startsWith("Clearing ");
  }
}
