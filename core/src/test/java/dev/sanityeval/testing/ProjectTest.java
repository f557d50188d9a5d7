package dev.sanityeval.testing;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A test that uses sanity as a user does, in a project that has the task shell/add. */
public abstract class ProjectTest {
  protected Project project;

  @BeforeEach
  void createProject(@TempDir Path temp) throws IOException {
    project = new Project(temp);
    AddTask.write(project, "add");
  }

  protected static String text(JsonNode node, String pointer) {
    return node.at(pointer).asString();
  }
}
