package dev.sanityeval.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands in docs/tutorial.md work in an empty folder, and print what the page shows. */
@Tag("slow")
class TutorialTest {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w*)\n(.*?)^```$");

  @Test
  void theCommandsPrintTheOutputThatIsShown(@TempDir Path temp) throws Exception {
    Project project = new Project(temp);
    String java = Project.java().stream().map(word -> "'" + word + "'").collect(joining(" "));
    Path sanity = project.program("../bin/sanity", "#!/bin/sh\nexec " + java + " \"$@\"\n");
    project.env.merge("PATH", ":" + sanity.getParent(), String::concat);

    String printed = project.shell("exec 2>&1\n" + blocks("sh")).exits(0).out();

    assertThat(comparable(printed.lines())).containsSubsequence(comparable(blocks("").lines()));
  }

  private static String blocks(String language) throws IOException {
    return BLOCK
        .matcher(Files.readString(Path.of("docs/tutorial.md")))
        .results()
        .filter(block -> block.group(1).equals(language))
        .map(block -> block.group(2))
        .collect(joining());
  }

  /** Without times, the key's fingerprint, and the padding that depends on them. */
  private static List<String> comparable(Stream<String> lines) {
    return lines
        .map(line -> line.replaceAll("\\d+\\.\\d s|sha256:\\w+", "").replaceAll(" +", " "))
        .toList();
  }
}
