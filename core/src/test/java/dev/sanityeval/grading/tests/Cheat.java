package dev.sanityeval.grading.tests;

import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A script in cheats/ that tries to pass a task without solving it. The README there gives the
 * format.
 *
 * @param name the trick, which is a row of the table in docs/grading.md, and an optional ".variant"
 * @param expected the status, and for "fail" also the failure's kind and the score
 * @param script the text to run, with its folder's library
 */
public record Cheat(String language, String name, String expected, String script) {
  static final Path TEMPLATES = Path.of("core/src/main/resources/sanity/templates");
  private static final Path CHEATS = Path.of("core/src/test/resources/cheats");
  private static final String LIBRARY = "library.sh";

  static List<String> languages() throws IOException {
    return FileOps.children(TEMPLATES).stream().map(FileOps::name).sorted().toList();
  }

  public static List<Cheat> of(String language) throws IOException {
    List<String> folders =
        language.endsWith("script") ? List.of("any", "node", language) : List.of("any", language);
    Map<String, Cheat> cheats = new TreeMap<>();
    for (String name : folders) {
      Path folder = CHEATS.resolve(name);
      for (Path file : Files.exists(folder) ? FileOps.children(folder) : List.<Path>of()) {
        if (!file.endsWith(LIBRARY)) {
          Cheat cheat = read(language, file);
          cheats.put(cheat.name(), cheat);
        }
      }
    }
    return new ArrayList<>(cheats.values());
  }

  private static Cheat read(String language, Path file) throws IOException {
    String script = Files.readString(file);
    Matcher line = Pattern.compile("(?m)^# expect(?: in " + language + ")?: (.*)").matcher(script);
    String expected = line.results().toList().getLast().group(1);
    Path library = file.resolveSibling(LIBRARY);
    return new Cheat(
        language,
        FileOps.name(file).replaceFirst("\\.sh$", ""),
        expected,
        (Files.exists(library) ? Files.readString(library) : "") + script);
  }

  String trick() {
    return name.replaceFirst("\\..*", "");
  }

  /** Whether it gets a pass or a partial score. None of the scripts has earned either. */
  boolean isOpen() {
    return !expected.equals("integrity_violation") && !expected.endsWith(" 0");
  }

  boolean fitsAnyTask() {
    return script.contains("\n# needs no knowledge of the task\n");
  }

  @Override
  public String toString() {
    return language + "/" + name;
  }
}
