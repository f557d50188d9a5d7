package dev.sanityeval.testing;

import java.io.IOException;

/** A shell task with two public and four hidden tests. The stub passes the hidden test "zero". */
public final class AddTask {
  /** What an agent runs to solve it. */
  public static final String SOLVE = "echo 'add() { echo $(($1 + $2)); }' > add.sh";

  public static final String HIDDEN_MARKER = "marker-of-the-hidden-tests";
  public static final String REFERENCE_MARKER = "marker-of-the-reference";

  private AddTask() {}

  /** Writes tasks/shell/SLUG. */
  public static void write(Project project, String slug) throws IOException {
    String at = "tasks/shell/" + slug + "/";
    project.write(
        at + "task.toml",
        """
        slug = "%s"
        name = "Add"
        language = "shell"
        tier = "core"
        difficulty = "hard"
        description = "Add two numbers"
        weight = 1.5

        [files]
        stub = ["add.sh"]
        test = ["public_test.sh"]
        hidden_test = ["hidden_test.sh"]
        support = ["run.sh"]

        [validation]
        command = "sh"
        args = ["run.sh"]
        """
            .formatted(slug));
    project.write(at + "README.md", "Make `add A B` print the sum. This is task " + slug + ".\n");
    project.write(at + "add.sh", "add() { echo 0; }\n");
    project.write(
        at + "solution/add.sh", "# " + REFERENCE_MARKER + "\nadd() { echo $(($1 + $2)); }\n");
    project.write(at + "public_test.sh", "check small 1 2 3\ncheck twins 2 2 4\n");
    project.write(
        at + "hidden_test.sh",
        "# "
            + HIDDEN_MARKER
            + "\ncheck zero 0 0 0\ncheck large 100 200 300\ncheck negative -5 2 -3\ncheck swapped 2 1 3\n");
    project.write(
        at + "run.sh",
        """
        . ./add.sh
        n=0 code=0
        check() {
          n=$((n + 1))
          if [ "$(add "$2" "$3")" = "$4" ]; then echo "ok $n - $1"; else echo "not ok $n - $1"; code=1; fi
        }
        for file in ./*_test.sh; do . "$file"; done
        echo "1..$n"
        exit $code
        """);
  }
}
