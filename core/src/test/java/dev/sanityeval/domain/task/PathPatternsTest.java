package dev.sanityeval.domain.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathPatternsTest {
  @ParameterizedTest
  @CsvSource({
    "*.py, a/b/c.py, true",
    "/*.py, a/c.py, false",
    "src/*.py, src/a/c.py, false",
    "src/**/*.py, src/c.py, true",
    "src/**, src/a/b, true",
    "src/**, lib/src/a, false",
    "tests, a/tests/b/c, true",
    "tests/, a/tests, false",
    "./a?c, abc, true",
    "'*.{js,ts}', x.ts, true",
    "** !go.mod, a/go.mod, false",
    "** !go.mod, a, true",
    "!a a, a, true",
    "app/[id].js, app/[id].js, true"
  })
  void readsPatternsAsAGitignoreDoes(String patterns, String path, boolean matches) {
    assertThat(new PathPatterns(List.of(patterns.split(" "))).matches(path)).isEqualTo(matches);
  }

  @Property(tries = 500, seed = "10")
  void aNameMatchesAsItsRegularExpressionDoes(
      @ForAll @Chars({'a', 'b', '*', '?'}) @StringLength(min = 1, max = 6) String pattern,
      @ForAll @Chars({'a', 'b'}) @StringLength(min = 1, max = 7) String name) {
    assertThat(new PathPatterns(List.of(pattern)).matches(name))
        .isEqualTo(name.matches(pattern.replace("?", ".").replace("*", ".*")));
  }
}
