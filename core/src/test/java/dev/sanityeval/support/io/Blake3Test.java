package dev.sanityeval.support.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class Blake3Test {
  @Test
  void givesThePublishedDigestOfNoBytes() {
    assertThat(Blake3.of(""))
        .isEqualTo("blake3:af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262");
  }

  @Test
  void aTreesHashCoversNamesAndWhereEachFileEnds() {
    assertThat(
            Stream.of(
                    Map.of("a", FileData.of("xy"), "b", FileData.of("")),
                    Map.of("a", FileData.of("x"), "b", FileData.of("y")),
                    Map.of("a", FileData.of("x"), "c", FileData.of("y")))
                .map(files -> FileTree.of(files).hash()))
        .doesNotHaveDuplicates();
  }
}
