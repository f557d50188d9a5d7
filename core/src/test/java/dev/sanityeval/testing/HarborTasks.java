package dev.sanityeval.testing;

import java.io.IOException;

/** Writes a task in Harbor's format: its agent must leave a greeting in /app and a tool in /opt. */
public final class HarborTasks {
  public static final String BASE = "localhost/harbor-base:1";
  public static final String SOLVE =
      "cat name.txt > greeting; mkdir -p /opt; echo tool > /opt/tool";

  private HarborTasks() {}

  public static void write(Project project, String name, String settings) throws IOException {
    String folder = "harbor/" + name + "/";
    project.write(folder + "task.toml", settings);
    project.write(
        folder + "instruction.md", "Greet Zoë in /app/greeting, and install /opt/tool.\n");
    project.write(
        folder + "environment/Dockerfile",
        "FROM "
            + BASE
            + "\nWORKDIR /app\nCOPY name.txt .\nRUN mkdir -m 1777 /tmp && mkdir -p /logs/verifier\nENV FROM_IMAGE=yes\n");
    project.write(folder + "environment/name.txt", "Zoë\n");
    project.write(folder + "solution/solve.sh", "#!/bin/sh\n" + SOLVE + "\n");
    project.write(folder + "tests/expected.txt", "Zoë\n");
    // As many such scripts do, it leaves a reward only when all is well, or half of it.
    project.write(
        folder + "tests/test.sh",
        """
        #!/bin/sh
        echo "tests see $FROM_IMAGE $TEST_WORD in $PWD"
        sleep 0.2
        cmp greeting /tests/expected.txt || exit 0
        echo 0.5 > /logs/verifier/reward.txt
        [ -f /opt/tool ] && echo '{"reward": 1, "speed": 0}' > /logs/verifier/reward.json
        exit 1
        """);
  }
}
