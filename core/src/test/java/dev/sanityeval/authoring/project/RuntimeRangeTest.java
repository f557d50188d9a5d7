package dev.sanityeval.authoring.project;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.NumericChars;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuntimeRangeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "^18.2 || >=22#18.20.5#20.1.0",
        "20.x#20.9.0#21.0.0",
        "18 - 20#20.20.2#22.0.0",
        "~20.9#20.9.4#20.10.0",
        "~=3.10#3.13.1#4.0",
        "~=3.10.2#3.10.22#3.11.0",
        ">=3.8,!=3.9.*#3.10.0#3.9.7",
        "==3.11.*#3.11.9#3.12.0",
        "[17,22)#21.0.10#22.0.1",
        "[1.8,)#8.0.472#7.0.161",
        "(,11],[21]#21.0.1#17.0.1"
      })
  void rangesAreReadAsTheirToolsReadThem(String range, String inside, String outside) {
    assertThat(new RuntimeRange(range, "").allows(Version.parse(inside).orElseThrow())).isTrue();
    assertThat(new RuntimeRange(range, "").allows(Version.parse(outside).orElseThrow())).isFalse();
  }

  @Property(tries = 500, seed = "17")
  void anAlternativeOnlyWidensAnyRange(
      @ForAll @NumericChars @Chars({'<', '>', '=', '^', '~', '.', ' ', ',', '*', '|', '!'})
          String range) {
    assertThat(new RuntimeRange(range + " || 3.11", "").allows(new Version(List.of(3, 11, 2))))
        .isTrue();
  }
}
