package dev.sanityeval.support.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.errors.Problems;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SettingsTest {
  @Test
  void theNativeAgentsKeysKeepTheOrderThatTheStoredConfigHashCovers() {
    TomlFile file = TomlFile.parse("model = 'm'\nreasoning = 'low'\nprovider = 'p'", "a.toml");
    TomlSection table = TomlSection.root(List.of(file), new Problems());
    NativeSettings.read(table, Set.of("p"));
    assertThat(table.settings())
        .extracting(Setting::key)
        .containsExactly("provider", "model", "reasoning");
  }

  @Test
  void aRecordThatHoldsTheEnvironmentPrintsNoKey() {
    var environment = new ProcessEnvironment(Map.of("OPENAI_API_KEY", "dummy-key"), Path.of("/a"));
    assertThat(new Proxies(environment).toString()).contains("/a").doesNotContain("dummy-key");
  }
}
