package dev.sanityeval.grading.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.testing.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GitIgnoreTest {
  private static final List<String> NAMES =
      List.of("a", "b", "ab", "a.b", "A1", "a ", "#a", "!a", "[a]", "a-", "*", "\\", "]", "é");

  /** The .gitignore of a folder, and that of the folder a/ in it. */
  record Repository(String top, String nested) {}

  @ParameterizedTest
  @CsvSource({
    "*.py[cod], src/a.pyc, true",
    "*.py[cod], src/a.py, false",
    "*.py[cod], src/a.py[cod], false",
    "'*.{js,ts}', a.js, false",
    "out/;!out/keep, out/keep, true",
    "out/*;!out/keep, out/keep, false"
  })
  void readsCommonLines(String lines, String path, boolean ignored) {
    FileTree tree = FileTree.of(Map.of(".gitignore", FileData.of(lines.replace(';', '\n'))));
    assertThat(new GitIgnore(tree).ignores(path)).isEqualTo(ignored);
  }

  /** One call of git answers for many folders. */
  @Property(tries = 4, seed = "16", shrinking = ShrinkingMode.OFF)
  void agreesWithGit(@ForAll("repositories") List<Repository> repositories) throws Exception {
    Map<String, FileData> files = new HashMap<>();
    List<String> paths = new ArrayList<>();
    for (int i = 0; i < repositories.size(); i++) {
      files.put(i + "/.gitignore", FileData.of(repositories.get(i).top()));
      files.put(i + "/a/.gitignore", FileData.of(repositories.get(i).nested()));
      for (String folder : List.of("ab/", "a/b/", "b/a/b/", "")) {
        String start = i + "/" + folder;
        NAMES.stream().map(start::concat).forEach(paths::add);
      }
      paths.remove(i + "/a");
    }
    Path temp = Files.createTempDirectory("gitignore");
    try {
      Project project = new Project(temp);
      FileTree.of(files).writeTo(project.dir);
      project.write("paths", String.join("\0", paths));
      String ignored = project.shell("git init -q; git check-ignore -z --stdin < paths").out();
      Set<String> byGit = Set.of(ignored.split("\0", -1));
      GitIgnore ours = new GitIgnore(FileTree.of(files));
      assertThat(byGit).hasSizeBetween(paths.size() / 50, paths.size() * 9 / 10);
      assertThat(paths.stream().filter(path -> ours.ignores(path) != byGit.contains(path)).limit(5))
          .map(path -> path + " with " + repositories.get(Integer.parseInt(path.split("/", 2)[0])))
          .isEmpty();
    } finally {
      FileOps.delete(temp);
    }
  }

  @Provide
  Arbitrary<List<Repository>> repositories() {
    Arbitrary<String> piece =
        Arbitraries.of(
            "a",
            "a",
            "b",
            "b",
            "*",
            "*",
            "?",
            "/",
            "/",
            "**",
            "**/",
            "/**",
            ".",
            " ",
            "\\ ",
            "\\",
            "!",
            "#",
            "\\#",
            "\\!",
            "\\*",
            "[",
            "]",
            "-",
            "[ab]",
            "[!a]",
            "[^b]",
            "[a-c]",
            "[c-a]",
            "[]a]",
            "[a-]",
            "[\\]]",
            "[[:upper:]]",
            "[[:digit:]a]",
            "[[:no:]]",
            "[[:a]",
            "é",
            "\r",
            "\t");
    Arbitrary<String> line =
        Combinators.combine(
                Arbitraries.of("", "", "", "!", "/"),
                piece.list().ofMinSize(1).ofMaxSize(3).map(pieces -> String.join("", pieces)),
                Arbitraries.of("\n", "\n", "\r\n", "/\n", "  \n", ""))
            .as((start, body, end) -> start + body + end);
    Arbitrary<String> file =
        Combinators.combine(Arbitraries.of("", "", "\uFEFF"), line.list().ofMinSize(1).ofMaxSize(4))
            .as((mark, lines) -> mark + String.join("", lines))
            // Against its manual, git 2.39 lets the stars of a**/b match a slash.
            .filter(text -> !text.matches("(?s).*[^/*!\n\uFEFF]\\*\\*.*|.*[^\n]!\\*\\*.*"));
    return Combinators.combine(file, file).as(Repository::new).list().ofSize(250);
  }
}
