package dev.sanityeval.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every relative link in the manual leads to a file, and every anchor to a heading. */
class ManualLinksTest {
  private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^```.*?^```$");
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!https?://)([^)\\s]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkResolves(Path page) throws IOException {
    assertThat(brokenLinks(page)).isEmpty();
  }

  @Test
  void theReadmeLinksToEveryPage() throws IOException {
    Path readme = Path.of("README.md");
    assertThat(links(readme))
        .containsAll(
            pages().stream().filter(page -> !page.equals(readme)).map(Path::toString).toList());
  }

  @Test
  void aMissingFileOrHeadingIsFound(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("other.md"), "## The `[a.b]` table\n```sh\n# comment\n```\n");
    Path page =
        Files.writeString(
            folder.resolve("page.md"),
            """
            # Top
            [a](#top) [b](other.md#the-ab-table) [c](https://example.com/gone.md)
            [d](gone.md) [e](#gone) [f](other.md#top) [g](other.md#comment)
            """);
    assertThat(brokenLinks(page))
        .containsExactly("gone.md", "#gone", "other.md#top", "other.md#comment");
  }

  static List<Path> pages() throws IOException {
    try (Stream<Path> root = Files.list(Path.of(""));
        Stream<Path> docs = Files.walk(Path.of("docs"))) {
      return Stream.concat(root, docs).filter(file -> file.toString().endsWith(".md")).toList();
    }
  }

  private static List<String> brokenLinks(Path page) throws IOException {
    List<String> broken = new ArrayList<>();
    for (String link : links(page)) {
      String[] parts = link.split("#", 2);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
      if (!Files.exists(target) || (parts.length == 2 && !anchors(target).contains(parts[1]))) {
        broken.add(link);
      }
    }
    return broken;
  }

  private static List<String> links(Path page) throws IOException {
    return RELATIVE_LINK.matcher(prose(page)).results().map(link -> link.group(1)).toList();
  }

  /** GitHub's rule: lower case, no punctuation, and a hyphen for each space. */
  private static List<String> anchors(Path page) throws IOException {
    return HEADING
        .matcher(prose(page))
        .results()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(heading -> heading.replaceAll("[^\\p{L}\\p{N}_ -]", "").replace(' ', '-'))
        .toList();
  }

  private static String prose(Path page) throws IOException {
    return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
  }
}
