package dev.sanityeval.environment.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.DoctorProjectTest;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The isolation self-test, against a bubblewrap that a wrapper has made leaky. */
class IsolationSelfTestTest extends DoctorProjectTest {
  private static final String KEY = "sk-dummy-0123456789";

  @BeforeEach
  void defineAnAgent() throws IOException {
    project.agent("script", AddTask.SOLVE, "");
    project.env.put("OPENAI_API_KEY", KEY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --share-net                                 | network | the ports of this machine
          --setenv LEAK sk-dummy-0123456789           | keys    | the key of provider openai
          --ro-bind $P/sanity.toml $P/sanity.toml     | keys    | sanity.toml can be read
          --bind $P/eval-results $P/eval-results      | logs    | eval-results can be changed
          """)
  void aLeakFailsDoctorAndStopsARun(String arguments, String promise, String evidence)
      throws Exception {
    sh("mkdir eval-results");
    wrapBubblewrap(
        "for a; do shift; if [ \"$a\" = --remount-ro ] && [ -z \"$done\" ]; then done=1; set -- \"$@\" %s; fi; set -- \"$@\" \"$a\"; done"
            .formatted(arguments));

    doctor("", 1);

    assertThat(only("harness.wall." + promise))
        .startsWith("fail: ")
        .contains(evidence)
        .doesNotContain(KEY);
    assertThat(project.eval("script", "").exits(3).err())
        .contains(evidence, "No agent was started")
        .doesNotContain(KEY);
    assertThat(project.has("out")).isFalse();
    assertThat(sh("ls -A eval-results")).isEmpty();
  }

  @Test
  void aTestThatCannotBeFinishedStopsARunUnlessThereIsToBeNoSandbox() throws Exception {
    wrapBubblewrap(
        "case $* in */self-test-*) for a; do shift; [ \"$a\" != --proc ] || a=--dir; set -- \"$@\" \"$a\"; done; esac");
    assertThat(project.eval("script", "").exits(3).err()).contains("The self-test of the sandbox");
    project.eval("script", "--no-sandbox").exits(0);
  }

  @Test
  void aSharedProjectPassesButASocketInItStopsARunUntilItIsMasked() throws Exception {
    sh("mkdir -p eval-results/old sessions/old");
    project.append(
        "sanity.toml", "[sandbox]\nshared_readwrite_dirs = [\"%s\"]\n".formatted(project.dir));
    try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      server.bind(UnixDomainSocketAddress.of(project.dir.resolve("s")));
      assertThat(project.eval("script", "").exits(3).err())
          .contains("the socket " + project.dir + "/s", "readable_denylist");

      project.append("sanity.toml", "readable_denylist = [\"%s/s\"]\n".formatted(project.dir));
      project.eval("script", "").exits(0);
    }
    assertThat(text(project.summary(), "/tasks/0/status")).isEqualTo("pass");
  }
}
