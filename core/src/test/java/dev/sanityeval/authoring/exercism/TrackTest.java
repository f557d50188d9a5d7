package dev.sanityeval.authoring.exercism;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrackTest {
  private static String enableTests(String language, String test) {
    return Stream.of(Track.values())
        .filter(track -> track.language().equals(language))
        .findFirst()
        .orElseThrow()
        .enableTests(test);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          javascript | xtest('a', f); xit ('b', f)        | test('a', f); it ('b', f)
          javascript | xdescribe.each(x); test.skip(f)    | describe.each(x); test(f)
          javascript | exit(1); o.xit(2); list.skip(3)    | exit(1); o.xit(2); list.skip(3)
          java       | @Disabled @Test void a() {}        | @Test void a() {}
          java       | @Test @Ignore("a (b)") void a() {} | @Test void a() {}
          java       | @DisabledOnOs(WINDOWS)             | @DisabledOnOs(WINDOWS)
          rust       | `#[test] #[ignore = "slow"] fn a`  | `#[test] fn a`
          python     | @unittest.skipIf(x)                | @unittest.skipIf(x)
          go         | //go:build step1                   | //go:build step1
          """)
  void enablesWhatIsSkippedAndNothingElse(String language, String before, String after) {
    assertThat(enableTests(language, before)).isEqualTo(after);
  }

  @Test
  void aMarkOnALineOfItsOwnGoesWithTheLineUnderEitherEnding() {
    assertThat(enableTests("java", "a\r\n  @Disabled\r\n  b\r\n")).isEqualTo("a\r\n  b\r\n");
    assertThat(enableTests("rust", "a\n#[ignore]\nb\n")).isEqualTo("a\nb\n");
    assertThat(enableTests("python", "a\r\n@pytest.mark.skip\r\nb")).isEqualTo("a\r\nb");
    assertThat(enableTests("go", "//go:build bonus\r\n// +build bonus\r\nb")).isEqualTo("b");
  }

  @Property(seed = "10", tries = 200)
  void textWithNoMarkStaysAsItIs(@ForAll String text) {
    String plain = text.replaceAll("[@#x]|skip|bonus", "");
    assertThat(Track.values())
        .allSatisfy(track -> assertThat(track.enableTests(plain)).isEqualTo(plain));
  }
}
