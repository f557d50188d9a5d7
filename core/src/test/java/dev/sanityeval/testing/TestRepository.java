package dev.sanityeval.testing;

import dev.sanityeval.support.io.FileOps;
import java.io.IOException;

/** A git repository in a test's project folder. */
public record TestRepository(Project project, String folder) {

  public static TestRepository in(Project project, String folder) throws Exception {
    FileOps.delete(project.dir.resolve("tasks"));
    project.write(
        "../home/.gitconfig",
        "[user]\nname = A\nemail = a@example.com\n[init]\ndefaultBranch = main\n");
    project.shell("git init -q " + folder).exits(0);
    return new TestRepository(project, folder);
  }

  /** A shell library with one test, which ./run.sh runs and reports as TAP. */
  public static TestRepository calculator(Project project) throws Exception {
    TestRepository calc = in(project, "calc");
    project.program(
        "calc/run.sh",
        """
        #!/bin/sh
        n=0 code=0
        check() {
          n=$((n + 1))
          if sh -c ". ./lib.sh; $2"; then echo "ok $n - $1"; else echo "not ok $n - $1"; code=1; fi
        }
        for file in tests/*.sh; do . "./$file"; done
        echo "1..$n"
        exit $code
        """);
    calc.write("lib.sh", "add() { echo $(($1 + $2)); }\n");
    calc.write("tests/add.sh", "check add 'test $(add 1 2) = 3'\n");
    calc.commit("Start", "ln -s lib.sh link.sh");
    return calc;
  }

  public void write(String path, String text) throws IOException {
    project.write(folder + "/" + path, text);
  }

  public void append(String path, String text) throws IOException {
    project.append(folder + "/" + path, text);
  }

  public void replace(String path, String old, String replacement) throws IOException {
    project.replace(folder + "/" + path, old, replacement);
  }

  /** Runs a script in the repository, and returns what it printed. */
  public String sh(String script) throws Exception {
    return project.shell("cd " + folder + "\n" + script).exits(0).out().strip();
  }

  /** Runs a script, commits everything, and returns the commit's short id. */
  public String commit(String message, String change) throws Exception {
    project.write("message", message);
    return sh(change + "\ngit add -A; git commit -qF ../message; git rev-parse --short=8 HEAD");
  }
}
