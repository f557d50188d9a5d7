package dev.sanityeval.environment.toolchain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.Installation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InlineTestRuleTest {
  @Test
  void onlyTopLevelTestsAreTakenOutOfRust(@TempDir Path home) throws IOException {
    String code =
        "#[cfg(test)]\n#[macro_use]\nmod test_macros;\nconst A: &str = \"\n#[test]\nfn quoted() {}\";\n";
    String module =
        "#[cfg_attr(a, b(c))]\n#[cfg(all(feature = \"std\", test))]\nmod tests {\n    #[test]\n    fn a() { f('}', \"}\"); }\n}\n";
    String single = "#[test]\n#[should_panic]\nfn b() {}\n";
    try (Installation installation = new Installation()) {
      InlineTestRule rule =
          new Toolchains(
                  installation, new ProcessEnvironment(Map.of("HOME", home.toString()), home), null)
              .named("rust")
              .inlineTests();
      InlineTestRule.Parts parts =
          rule.split(
              FileData.of(code + "/// Of the tests.\n" + module + "fn later() {}\n" + single));
      assertThat(parts.tests()).isEqualTo(module + single);
      assertThat(parts.code()).isEqualTo(code + "\nfn later() {}\n\n");
    }
  }
}
