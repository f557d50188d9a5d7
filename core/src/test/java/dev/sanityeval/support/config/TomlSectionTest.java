package dev.sanityeval.support.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.errors.Problems;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.tomlj.Toml;

class TomlSectionTest {
  @Property(seed = "9")
  void theNearestLayerThatHasAKeyWinsAndIsItsOrigin(@ForAll byte bits, @ForAll String value) {
    List<Boolean> present = IntStream.range(0, 4).mapToObj(i -> ((bits >> i) & 1) == 1).toList();
    String text = new String(value.replace("\0", "").getBytes(UTF_8), UTF_8);
    List<TomlFile> layers =
        new ArrayList<>(List.of(TomlFile.generated("t.key = 'default'", "default")));
    for (int i = 0; i < present.size(); i++) {
      layers.add(
          TomlFile.parse(
              present.get(i) ? "[t]\nkey = \"" + i + Toml.tomlEscape(text) + "\"" : "[t]",
              i + ".toml"));
    }
    TomlSection table = TomlSection.root(layers, new Problems()).table("t");
    int last = present.lastIndexOf(true);
    assertThat(table.text("key")).contains(last < 0 ? "default" : last + text);
    assertThat(table.where("key")).isEqualTo(last < 0 ? "default" : last + ".toml:2");
  }

  @Property(seed = "10")
  void damagedSettingsAreReadOrRefusedByFile(@ForAll String junk, @ForAll int position) {
    String toml = "[sandbox]\nmemory = \"4g\"\npids = 10\nwritable_dirs = [\"a\"]\n";
    int at = Math.floorMod(position, toml.length());
    Problems problems = new Problems();
    problems
        .attempt(() ->
            TomlSection.root(
                List.of(
                    TomlFile.parse(toml.substring(0, at) + junk + toml.substring(at), "f.toml")),
                problems))
        .ifPresent(root -> {
          SandboxSettings.read(root.table("sandbox"));
          root.rejectUnknownKeys();
        });
    assertThat(problems.all()).allMatch(problem -> problem.startsWith("f.toml"));
  }
}
