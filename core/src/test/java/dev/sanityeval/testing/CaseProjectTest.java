package dev.sanityeval.testing;

import static java.util.stream.Collectors.joining;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A test of {@code sanity test}, with cases in ./cases and results in ./out. */
public abstract class CaseProjectTest {
  protected static final String DATE = "export function formatDate() {} // YYYY-MM-DD\n";
  protected static final String LIVE = "--mode live --model anthropic/m";

  protected static final Path SCHEMA = Path.of("schemas/case.schema.json");

  protected Project project;

  @BeforeEach
  void createProject(@TempDir Path temp) throws IOException {
    project = new Project(temp);
    project.write("cases/src/date.ts", DATE);
  }

  protected void cases(String yaml) throws IOException {
    project.write("cases/cases.yaml", yaml);
  }

  /** In place of any earlier results. */
  protected Outcome test(String flags) throws IOException {
    FileOps.delete(project.dir.resolve("out"));
    return project.sanity("test cases --output out " + flags);
  }

  /** A provider behind the built-in ones that plays these turns, once. */
  protected MockServer provider(String turns) throws IOException {
    return provider(
        ScriptedProvider.playing("usage: {input_tokens: 100, output_tokens: 20}\nturns: " + turns));
  }

  protected MockServer provider(MockServer.Responder responder) throws IOException {
    MockServer server = new MockServer(responder);
    ScriptedProvider.connect(project, server.url());
    return server;
  }

  /** As on a machine that has no key. */
  protected void forgetProvider() {
    for (Protocol protocol : Protocol.values()) {
      protocol.keyVariables().forEach(project.env::remove);
      project.env.put(protocol.urlVariable(), Project.NOWHERE);
    }
  }

  protected JsonNode result(String id) throws IOException {
    return project
        .summary()
        .path("tasks")
        .valueStream()
        .filter(task -> text(task, "/id").equals(id))
        .findFirst()
        .orElseThrow();
  }

  /** For example, {@code fail wording: passed failed}. */
  protected String verdict(String id) throws IOException {
    JsonNode result = result(id);
    return (text(result, "/status") + " " + result.at("/failure/kind").asString("")).strip()
        + result
            .at("/case/assertions")
            .valueStream()
            .map(one -> " " + text(one, "/status"))
            .collect(joining("", ":", ""));
  }

  protected static String text(JsonNode node, String pointer) {
    return node.at(pointer).asString();
  }

  protected static Schema schema() throws IOException {
    return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
        .getSchema(Files.readString(SCHEMA));
  }
}
