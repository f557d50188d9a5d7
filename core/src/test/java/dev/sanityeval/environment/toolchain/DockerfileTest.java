package dev.sanityeval.environment.toolchain;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DockerfileTest {
  @Test
  void namesTheImagesThatAreNoStagesOfItsOwn() {
    assertThat(
            new Dockerfile(
                    "from --platform=x a:1 AS Build\r\n# FROM no\nFROM build\nCOPY --from=b:2 \\\n / /\nCOPY --from=0 / /\n")
                .images())
        .containsExactly("a:1", "b:2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ADD http://h/x /x", "add \\\n git@h:x /x", "ARG U=http://h/x\nADD $U /x"})
  void seesWhatMayBeADownload(String lines) {
    assertThat(new Dockerfile("FROM a\n" + lines).downloads()).isTrue();
    assertThat(new Dockerfile("FROM a\nADD x.tar /x\nRUN echo http://h").downloads()).isFalse();
  }

  @Test
  void seesACommandThatChoosesItsNetwork() {
    assertThat(
            new Dockerfile("RUN --mount=type=tmpfs,dst=/x --network=host wget h")
                .requestsPrivileges())
        .isTrue();
    assertThat(new Dockerfile("RUN --network=none tool --network=host").requestsPrivileges())
        .isFalse();
  }
}
