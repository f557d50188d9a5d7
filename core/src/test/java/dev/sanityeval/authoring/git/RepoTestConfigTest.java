package dev.sanityeval.authoring.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.Installation;
import dev.sanityeval.testing.Silence;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepoTestConfigTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "go test ./...|a.py|go|go,test,./...|",
        "python -m pytest -k 'a and b'|a.js|python|python,-m,pytest,-k,a and b|",
        "npm test|a.js|javascript|npm,test|",
        "cargo test|a.sh|rust|cargo,test|",
        "mvn -q test|a.sh|java|mvn,-q,test|",
        "make test|a.go|go|make,test|EXIT_CODE",
        "A=1 pytest|a.js|python|sh,-c,A=1 pytest|EXIT_CODE",
        "cd x && go test|a.js|go|sh,-c,cd x && go test|EXIT_CODE"
      })
  void theLanguageAndTheReportFollowFromTheCommand(
      String test,
      String file,
      String language,
      String words,
      @Nullable TestReportFormat report,
      @TempDir Path home)
      throws IOException {
    GitOptions options =
        new GitOptions(
            home, home, test, null, null, null, List.of(), null, List.of(), null, "HEAD", 1, 1,
            null);
    try (Installation installation = new Installation()) {
      Toolchains toolchains =
          new Toolchains(
              installation, new ProcessEnvironment(Map.of("HOME", home.toString()), home), null);
      RepoTestConfig testConfig =
          RepoTestConfig.of(options, toolchains, Set.of(file), new Silence());
      assertThat(testConfig.toolchain().name()).isEqualTo(language);
      assertThat(testConfig.command()).containsExactly(words.split(","));
      assertThat(testConfig.report()).isEqualTo(report);
    }
  }
}
