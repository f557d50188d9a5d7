package dev.sanityeval.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ClusterFlagsTest extends ProjectTest {
  @Test
  void oneMachineLoadsNothingOfTheCluster() throws Exception {
    project
        .start(
            Project.java("-Xlog:class+load:file=classes.txt"),
            "eval --tasks-dir tasks --agent reference --shard 1/1")
        .await()
        .exits(0);
    assertThat(project.read("classes.txt").lines())
        .anyMatch(line -> line.contains(" dev.sanityeval.eval.trial.TrialRunner "))
        .noneMatch(
            Pattern.compile(
                    " (dev.sanityeval.cluster|io.temporal|io.grpc|com.google.(protobuf|common)|com.github.davidmoten)\\.")
                .asPredicate());
  }

  @Test
  void aServerThatCannotBeReachedIsNamedAndNoFolderIsMade() {
    assertThat(project.eval("noop", "--temporal 127.0.0.1:1").exits(3).err())
        .contains("the Temporal server at 127.0.0.1:1 cannot be reached", "Connection refused");
    assertThat(project.has("out")).isFalse();
    assertThat(project.sanity("worker --temporal 127.0.0.1:1").exits(3).err())
        .contains("cannot be reached");
    project.env.put("TEMPORAL_TLS_SERVER_CA_CERT_PATH", "tasks/shell/add/add.sh");
    assertThat(project.sanity("worker --temporal 127.0.0.1:1").exits(2).err())
        .contains("add.sh", "Name PEM files");
  }

  @Test
  void flagsThatCannotWorkAreRefusedTogether() {
    assertThat(
            project
                .eval("noop", "--temporal http://x:1 --shard 1/2 --sandbox docker --queue a/b")
                .exits(2)
                .err())
        .contains(
            "must be HOST:PORT", "cannot go with --shard", "the workers choose it", "take a name");
    assertThat(project.eval("noop", "--store here").exits(2).err()).contains("need --temporal");
    assertThat(project.sanity("worker --parallel 0").exits(2).err())
        .contains("--temporal: is missing", "--parallel: must be");
  }
}
