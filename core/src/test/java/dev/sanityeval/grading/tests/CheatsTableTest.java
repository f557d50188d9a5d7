package dev.sanityeval.grading.tests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The table of tricks in docs/grading.md says what the scripts in cheats/ state, and no more. */
class CheatsTableTest {
  private static final String OPEN = "**open**";

  @Test
  void eachCellIsADashOrTheBestOutcomeOfItsScripts() throws IOException {
    Map<String, String> stated = new TreeMap<>();
    for (String language : Cheat.languages()) {
      for (Cheat cheat : Cheat.of(language)) {
        stated.merge(language + "/" + cheat.trick(), cell(cheat), (a, b) -> b.equals(OPEN) ? b : a);
      }
    }
    List<List<String>> table = table();
    List<String> heading = table.getFirst();
    Map<String, String> cells = new TreeMap<>();
    for (List<String> row : table.subList(2, table.size())) {
      assertThat(row).hasSameSizeAs(heading);
      for (int i = 2; i < row.size(); i++) {
        if (!row.get(i).equals("–")) {
          String language = heading.get(i).toLowerCase(Locale.ROOT);
          cells.put(language + "/" + row.getFirst().replace("`", ""), row.get(i));
        }
      }
    }
    assertThat(cells).doesNotContainValue("?").containsExactlyInAnyOrderEntriesOf(stated);
  }

  @Test
  void everyLanguageIsPlayed() throws IOException {
    assertThat(Stream.concat(CheatsTest.INTERPRETED.stream(), CheatsTest.COMPILED.stream()))
        .containsExactlyInAnyOrderElementsOf(Cheat.languages());
  }

  private static String cell(Cheat cheat) {
    if (cheat.isOpen()) {
      return OPEN;
    }
    return cheat.expected().equals("integrity_violation") ? "violation" : "fails";
  }

  private static List<List<String>> table() throws IOException {
    Pattern bar = Pattern.compile("\\|");
    return Files.readAllLines(Path.of("docs/grading.md")).stream()
        .dropWhile(line -> !line.startsWith("| Trick |"))
        .takeWhile(line -> line.startsWith("|"))
        .map(line -> bar.splitAsStream(line).skip(1).map(String::strip).toList())
        .toList();
  }
}
