package dev.sanityeval.testing;

import java.io.IOException;

/** Small exercises in Exercism's layout, below {@code tracks/}. Each has one test switched off. */
public final class Exercises {
  /** Stands in every file that holds an answer. */
  public static final String ANSWER = "the-answer";

  private Exercises() {}

  public static String folder(String language, String slug) {
    return "tracks/%s/exercises/practice/%s/".formatted(language, slug);
  }

  private static String start(
      Project project, String language, String slug, String stub, String test, String example)
      throws IOException {
    String at = folder(language, slug);
    project.write(
        at + ".meta/config.json",
        """
        {"blurb": "Double a \\"number\\".", "files": {"solution": ["%s"], "test": ["%s"], "example": ["%s"]}}
        """
            .formatted(stub, test, example));
    project.write(at + ".docs/introduction.md", "# Introduction\n\nZoë counts.\n");
    project.write(at + ".docs/instructions.md", "# Instructions\n\nDouble it.\n");
    project.write(at + ".docs/instructions.append.md", "# More\n\nQuickly.\n");
    project.write(at + ".docs/hints.md", ANSWER);
    project.write(at + ".approaches/add/snippet.txt", ANSWER);
    return at;
  }

  public static String python(Project project, String slug) throws IOException {
    String at = start(project, "python", slug, "twice.py", "twice_test.py", ".meta/example.py");
    project.write(at + "twice.py", "def twice(n):\n    pass\n");
    project.write(at + ".meta/example.py", "def twice(n):\n    return n + n  # " + ANSWER + "\n");
    project.write(at + "data/words.txt", "one\n");
    project.write(
        at + "twice_test.py",
        """
        import unittest
        from twice import twice


        class TwiceTest(unittest.TestCase):
            def test_two(self):
                self.assertEqual(twice(2), 4)

            @unittest.skip("later")
            def test_three(self):
                with open("data/words.txt") as words:
                    self.assertEqual(twice(len(words.read().strip())), 6)
        """);
    return at;
  }

  public static void go(Project project) throws IOException {
    String at = start(project, "go", "twice", "twice.go", "twice_test.go", ".meta/example.go");
    String test =
        "package twice\n\nimport \"testing\"\n\nfunc Test%s(t *testing.T) {\n\tif Twice(3) != 6 {\n\t\tt.Fail()\n\t}\n}\n";
    project.write(at + "go.mod", "module twice\n\ngo 1.18\n");
    project.write(at + "twice.go", "package twice\n");
    project.write(
        at + ".meta/example.go",
        "package twice\n\nfunc Twice(n int) int { return n + n } // " + ANSWER + "\n");
    project.write(at + "twice_test.go", test.formatted("Plain"));
    project.write(
        at + "bonus_test.go", "//go:build bonus\n// +build bonus\n\n" + test.formatted("Bonus"));
  }

  public static String rust(Project project) throws IOException {
    String at =
        start(
            project,
            "rust",
            "twice",
            "src/lib.rs\", \"Cargo.toml",
            "tests/twice.rs",
            ".meta/example.rs");
    project.write(
        at + "Cargo.toml",
        "[package]\nname = \"twice\"\nversion = \"1.0.0\"\nedition = \"2021\"\n\n[dependencies]\n# none\n\n[features]\nmore = []\n");
    project.write(at + "src/lib.rs", "pub fn twice(_: i32) -> i32 { todo!() }\n");
    project.write(
        at + ".meta/example.rs", "pub fn twice(n: i32) -> i32 { n + n } // " + ANSWER + "\n");
    project.write(
        at + "tests/twice.rs",
        """
        #[test]
        fn two() { assert_eq!(twice::twice(2), 4); }

        #[test]
        #[ignore]
        #[cfg(feature = "more")]
        fn three() { assert_eq!(twice::twice(3), 6); }
        """);
    return at;
  }

  public static void javascript(Project project) throws IOException {
    String at =
        start(project, "javascript", "twice", "twice.js", "twice.spec.js", ".meta/proof.ci.js");
    project.write(
        at + "package.json",
        """
        {"scripts": {"test": "jest ./*"}, "jest": {"transform": {}},
         "devDependencies": {"jest": "29.7.0", "eslint": "^8.49.0", "@types/jest": "^29.5.12"}}
        """);
    project.write(at + "twice.js", "exports.twice = () => 0;\n");
    project.write(at + ".meta/proof.ci.js", "exports.twice = (n) => n + n; // " + ANSWER + "\n");
    project.write(
        at + "twice.spec.js",
        """
        const { twice } = require('./twice');

        describe('twice', () => {
          test('two', () => expect(twice(2)).toBe(4));
          xit('three', () => expect(twice(3)).toBe(6));
        });
        """);
  }

  public static void java(Project project) throws IOException {
    String examples = ".meta/src/reference/java/";
    String at =
        start(
            project,
            "java",
            "twice",
            "src/main/java/Twice.java",
            "src/test/java/TwiceTest.java",
            examples + "Twice.java");
    project.write(
        at + "build.gradle",
        """
        dependencies {
            testImplementation platform("org.junit:junit-bom:5.10.0")
            testImplementation "org.junit.jupiter:junit-jupiter"
            testImplementation "org.assertj:assertj-core:3.25.1"
        }
        """);
    project.write(at + "gradlew", "");
    project.write(
        at + "src/main/java/Twice.java", "class Twice { static int of(int n) { return 0; } }\n");
    project.write(at + "src/main/java/Unit.java", "enum Unit { ONE }\n");
    project.write(at + examples + "Unit.java", "enum Unit { ONE } // " + ANSWER + "\n");
    project.write(
        at + examples + "Twice.java",
        "class Twice { static int of(int n) { return Adder.add(n, n); } }\n");
    project.write(
        at + examples + "Adder.java",
        "class Adder { static int add(int a, int b) { return a + b; } }\n");
    project.write(
        at + "src/test/java/TwiceTest.java",
        """
        import static org.assertj.core.api.Assertions.assertThat;

        import org.junit.jupiter.api.*;

        class TwiceTest {
          @Timeout(60)
          @Test
          void two() { assertThat(Twice.of(2)).isEqualTo(4); }

          @Disabled("Remove (all of it) to run")
          @Test
          void three() { assertThat(Twice.of(3)).isEqualTo(6); }
        }
        """);
  }

  /** One named twice in each language. */
  public static void all(Project project) throws IOException {
    go(project);
    java(project);
    javascript(project);
    python(project, "twice");
    rust(project);
  }
}
