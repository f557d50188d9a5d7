package dev.sanityeval.diagnostics.doctor;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VersionRangeTest {
  @ParameterizedTest
  @CsvSource({
    "20, 20.11.1, 21.0.0",
    "v20.1, 20.1.9, 20.10.0",
    "20.x, 20.0.0, 19.9.9",
    "=1.2.3, 1.2.3, 1.2.4",
    ">= 18, 18.0.0, 17.9.9",
    ">18, 19.0.0, 18.9.9",
    "<=18.2, 18.2.9, 18.3.0",
    ">=18 <20, 19.9.9, 20.0.0",
    "^1.2.3, 1.9.0, 2.0.0",
    "^1.2.3, 1.2.3, 1.2.2",
    "^0.2.3, 0.2.9, 0.3.0",
    "^0.0.3, 0.0.3, 0.0.4",
    "^0.x, 0.9.0, 1.0.0",
    "~1.2.3, 1.2.9, 1.3.0",
    "~1, 1.9.0, 2.0.0",
    "16 - 18.1, 18.1.9, 18.2.0",
    "^16 || >=20.0.0-0, 22.0.0, 18.0.0",
    ">=1.22, 1.22, 1.21.13"
  })
  void aRangeAdmitsWhatNpmDoes(String range, String inside, String outside) {
    assertThat(VersionRange.admits(range, inside)).contains(true);
    assertThat(VersionRange.admits(range, outside)).contains(false);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lts/*", "latest", "20 || next", "1.2.3.4", "99999999999", ">="})
  void anInvalidRangeGivesNoVerdict(String range) {
    assertThat(VersionRange.admits(range, "20.0.0")).isEmpty();
  }

  @Property(seed = "9", tries = 200)
  void aVersionIsBelowAtOrAboveAnother(
      @ForAll @Size(min = 1, max = 3) List<@IntRange(max = 3) Integer> given,
      @ForAll @Size(3) List<@IntRange(max = 3) Integer> have) {
    assertThat(
            Stream.of("<", "", ">")
                .map(sign -> VersionRange.admits(sign + dotted(given), dotted(have)).orElseThrow()))
        .containsOnlyOnce(true);
  }

  @Property(seed = "9", tries = 500)
  void anyTextIsReadOrRefusedAndAStarAdmitsAll(
      @ForAll
          @Chars({'1', '0', '.', 'x', '^', '~', '<', '=', '-', ' ', '|'})
          @StringLength(max = 12)
          String text) {
    assertThat(VersionRange.admits(text + " || *", "1.0.0"))
        .isEqualTo(VersionRange.admits(text, "1.0.0").map(_ -> true));
  }

  private static String dotted(List<Integer> numbers) {
    return numbers.stream().map(String::valueOf).collect(joining("."));
  }
}
