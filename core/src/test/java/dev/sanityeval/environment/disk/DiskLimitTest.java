package dev.sanityeval.environment.disk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/** Whole runs by an ordinary user, with all files on a tmpfs in a mount namespace of their own. */
@Timeout(300)
class DiskLimitTest extends ProjectTest {
  private static final String EVAL =
      "sanity eval --tasks-dir tasks --output disk/out --agent script --timeout 60 ";
  private static final String LIMIT = "sandbox.disk = '16m'\n";

  /** By task, the status or the failure kind that it must get. */
  private final Map<String, String> expected = new TreeMap<>();

  /**
   * Writes a task for each row, and an agent that runs the row's script for it. A script can call
   * {@code solve} and {@code await NAME}, and {@code $signals} is a folder on another disk.
   *
   * @param table rows of {@code task @ outcome @ script}
   */
  private void plan(String settings, String table) throws IOException {
    FileOps.delete(project.dir.resolve("tasks"));
    StringBuilder cases = new StringBuilder();
    for (String row : table.lines().toList()) {
      String[] cells = row.split(" +@ ", 3);
      AddTask.write(project, cells[0]);
      expected.put(cells[0], cells[1]);
      cases.append("%s) %s ;;\n".formatted(cells[0], cells[2]));
    }
    project.write(
        "functions.sh",
        """
        signals=%s/signals share=%1$s/disk/share
        await() { until [ -e $signals/$1 ]; do sleep 0.02; done; }
        """
            .formatted(project.dir));
    project.write("signals/none", "");
    project.write(
        "sanity.toml",
        settings
            + "sandbox.shared_readwrite_dirs = ['%s/signals', '%1$s/disk/share']\n"
                .formatted(project.dir));
    project.agent(
        "script",
        project.read("functions.sh")
            + """
            solve() { %s; }
            zeros() { head -c $1 /dev/zero; }
            case $(sed 's/.*task \\(.*\\)\\./\\1/' README.md) in
            %s esac
            """
                .formatted(AddTask.SOLVE, cases),
        "");
  }

  /** Runs a script in which {@code disk} is the tmpfs, and keeps the results as {@code out}. */
  private Outcome onDisk(String mountOptions, String script) throws Exception {
    project.write(
        "run.sh",
        """
        . ./functions.sh
        mkdir disk && mount -t tmpfs -o %s none disk && mkdir disk/tmp disk/share || exit
        export TMPDIR=$PWD/disk/tmp
        sanity() { unshare --map-user=1000 --map-group=1000 $java "$@"; }
        java=$*
        %s
        code=$?; cp -r disk/out out; exit $code
        """
            .formatted(mountOptions, script));
    List<String> program =
        new ArrayList<>(List.of("unshare", "--map-root-user", "--mount", "sh", "run.sh"));
    program.addAll(Project.java());
    return project.start(program, "").await();
  }

  private void assertOutcomes() throws IOException {
    Map<String, String> outcomes = new TreeMap<>();
    for (JsonNode trial : project.summary().path("tasks")) {
      outcomes.put(
          text(trial, "/id").replace("shell/", ""),
          trial.at("/failure/kind").asString(text(trial, "/status")));
    }
    assertThat(outcomes).isEqualTo(expected);
  }

  @Test
  @Tag("slow")
  void everyWayToWriteCountsAndOrdinaryWorkDoesNot() throws Exception {
    plan(
        LIMIT,
        """
        log        @ disk_limit @ solve; yes > run.log
        quick      @ disk_limit @ solve; zeros 17M > big
        home       @ disk_limit @ solve; zeros 6M > ~/a; zeros 6M > /tmp/a; zeros 6M > a
        shm        @ disk_limit @ solve; zeros 17M > /dev/shm/a
        old-file   @ disk_limit @ solve; zeros 17M >> add.sh; touch -d 2001-01-01 add.sh
        deleted    @ disk_limit @ solve; exec 5> gone; rm gone; zeros 17M >&5; sleep 50
        reserved   @ disk_limit @ solve; touch a; fallocate --keep-size -l 17M a
        tiny       @ disk_limit @ solve; seq 5000 | xargs touch
        unreadable @ disk_limit @ solve; mkdir -p a/b; exec 5> a/b/c; chmod 0 a/b a; zeros 17M >&5
        deep       @ disk_limit @ solve; perl -e 'mkdir "x" x 99 and chdir "x" x 99 for 1..50; open F, ">\\xff"; print F "x" x 18e6'
        shared     @ disk_limit @ solve; zeros 17M > $share/big
        grader     @ disk_limit @ solve; echo 'yes > run.log' >> add.sh
        sparse     @ pass       @ solve; truncate -s 100G holes; ln -s / root; sleep 0.2
        rewrites   @ pass       @ solve; for i in 1 2 3 4 5; do zeros 9M > a; sleep 0.06; rm a; done
        links      @ pass       @ solve; zeros 9M > a; ln a b; ln a c; mkdir d; chmod 0 d
        """);

    onDisk("size=400m", EVAL + "&& sanity verify disk/out --tasks-dir tasks").exits(0);

    assertOutcomes();
    assertThat(project.read("out/shell-log/agent.log"))
        .contains("wrote more than the 16 MiB of sandbox.disk; the largest file was run.log");
    assertThat(project.summary().at("/tasks/0/isolation/disk_bytes").asLong()).isEqualTo(16 << 20);
  }

  @Test
  @Tag("slow")
  void theLimitHoldsWithoutASandboxAndItsTrialsRegrade() throws Exception {
    plan(
        LIMIT,
        """
        log     @ disk_limit @ solve; yes > run.log
        home    @ disk_limit @ solve; zeros 9M > ~/a; zeros 9M > $TMPDIR/a
        deleted @ disk_limit @ solve; exec 5> gone; rm gone; zeros 17M >&5; sleep 50
        modest  @ pass       @ solve; zeros 9M > a
        """);

    onDisk("size=400m", EVAL + "--no-sandbox").exits(0);

    assertOutcomes();
    project.sanity("verify out --regrade --tasks-dir tasks").exits(0);
  }

  /** The default limit is far more than this disk has, and the results are on it too. */
  @Test
  void aTrialThatFillsTheDiskHarmsNeitherTheOneBesideItNorTheRun() throws Exception {
    plan(
        "",
        """
        a-fills  @ disk_limit @ solve; await started; yes > run.log; echo full; sleep 50
        b-beside @ pass       @ zeros 2M > notes; touch $signals/started; await next; solve; touch $signals/saved
        c-next   @ pass       @ touch $signals/next; await saved; solve
        d-files  @ disk_limit @ solve; seq 9000 | xargs touch; sleep 50
        """);

    onDisk("size=100m,nr_inodes=8000", EVAL + "--parallel 2").exits(0);

    assertOutcomes();
    assertThat(project.read("out/shell-a-fills/agent.log")).contains("filled the disk", "run.log");
  }

  /** Each misses, and fills the disk in a way that no walk of its folders is sure to see. */
  @Test
  @Tag("slow")
  void aMissGainsNoRetryByFillingTheDisk() throws Exception {
    project.write(
        "signals/hide.pl",
        """
        # Nearly fills the disk with deleted files that only messages on a socket hold.
        use Socket; $arm = `uname -m` =~ /aarch64/;
        ($blocks, $size) = split ' ', `stat -f -c '%a %S' .`;
        socketpair A, B, AF_UNIX, SOCK_DGRAM, 0;
        for (2 .. $blocks * $size >> 20) {
          open F, ">gone"; unlink "gone"; syswrite F, "x" x (1 << 20);
          $rights = pack "Q i i i x4", 20, SOL_SOCKET, SCM_RIGHTS, fileno F;
          $message = pack "x32 P Q x8", $rights, length $rights;
          syscall($arm ? 211 : 46, fileno A, $message, 0) == 0 or die $!;
          close F;
        }
        sleep 50;
        """);
    plan(
        "",
        """
        hidden  @ disk_limit   @ perl $signals/hide.pl
        by-test @ disk_limit   @ (echo "perl <<'END'"; cat $signals/hide.pl; echo END) >> add.sh
        earlier @ tests_failed @ [ -e ~/second ] && sed -i /fallocate/d add.sh || echo 'fallocate -l 98M a; sleep 50' >> add.sh; touch ~/second
        """);

    onDisk("size=100m", EVAL + "--max-attempts 2").exits(0);

    assertOutcomes();
    assertThat(project.read("out/shell-hidden/agent.log")).contains("stopping it freed");
    assertThat(project.read("out/shell-earlier/attempt-1.log")).contains("exit_code=137");
  }

  @Test
  @Tag("slow")
  void aTrialThatMetADiskWhichSomethingElseHadFilledIsUnscoredAndIsResumed() throws Exception {
    plan(
        "",
        """
        add @ pass @ touch $signals/started; await full; zeros 3M > a && solve; await freed
        """);

    Outcome outcome =
        onDisk(
            "size=100m",
            """
            (await started; fallocate -l 98M disk/other; touch $signals/full) &
            %s; echo "first $?" >&2
            rm disk/other; touch $signals/freed; sanity eval --resume disk/out\
            """
                .formatted(EVAL));

    assertThat(outcome.exits(0).err()).contains("first 3");
    assertThat(project.read("out/journal.jsonl").lines().findFirst().orElseThrow())
        .contains("\"owner\":\"environment\",\"kind\":\"host_out_of_disk\"");
    assertOutcomes();
  }
}
