package dev.sanityeval.results;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

public class FormatsTest extends ProjectTest {
  /** The project's schema, closed, so that a field which it does not describe fails too. */
  public static Schema closed(String name) throws IOException {
    Map<String, String> texts = new HashMap<>();
    for (Path file : FileOps.children(Path.of("schemas"))) {
      texts.put(
          "schema:/" + FileOps.name(file),
          Files.readString(file)
              .replace("\"required\":", "\"additionalProperties\": false, \"required\":"));
    }
    return SchemaRegistry.withDefaultDialect(
            SpecificationVersion.DRAFT_2020_12, builder -> builder.schemas(texts))
        .getSchema(SchemaLocation.of("schema:/" + name + ".schema.json"));
  }

  @Test
  void everyJsonFileMatchesItsSchema() throws IOException {
    AddTask.write(project, "cheat");
    AddTask.write(project, "wrong");
    project.agent(
        "mixed",
        "grep -q cheat README.md && rm run.sh; grep -q wrong README.md || " + AddTask.SOLVE,
        "model_flag = \"-m\"");
    project.eval("mixed", "--model m").exits(0);
    for (String name : List.of("summary", "submission", "run-config", "attestation")) {
      assertThat(closed(name).validate(project.json("out/" + name + ".json"))).as(name).isEmpty();
    }
    assertThat(
            closed("verification").validate(project.sanity("verify out --regrade --json").json()))
        .isEmpty();
    assertThat(closed("integrity").validate(project.json("out/shell-cheat/integrity.json")))
        .isEmpty();
    assertThat(
            closed("session")
                .validate(project.sanity("run add -w new --tasks-dir tasks --json").json()))
        .isEmpty();

    project.write("tasks/shell/add/solution/add.sh", "");
    project.sanity("eval --tasks-dir tasks --agent noop --tasks add --output unscored").exits(3);
    assertThat(closed("summary").validate(project.json("unscored/summary.json"))).isEmpty();
    for (String line :
        (project.read("out/journal.jsonl") + project.read("unscored/journal.jsonl"))
            .lines()
            .toList()) {
      assertThat(closed("journal").validate(Json.parseObject(line).orElseThrow())).isEmpty();
    }
  }

  @Test
  void theLedgerAndTheTraceMatchTheirSchemas() throws IOException {
    project.write("script.yaml", "turns: [shell: ls]");
    project.agent(
        "client", "curl -s $OPENAI_BASE_URL/responses -H \"api-key: $OPENAI_API_KEY\" -d {}", "");
    project.eval("client", "--mock script.yaml").exits(0);
    assertThat(project.summary().at("/models")).isNotEmpty();
    assertThat(closed("summary").validate(project.summary())).isEmpty();
    assertThat(closed("trace").validate(project.trace("add").getFirst())).isEmpty();
    assertThat(closed("story").validate(project.sanity("show out --trace add --json").json()))
        .isEmpty();
  }

  @Test
  void aPlansFilesMatchTheirSchemas() throws IOException {
    project.eval("noop,reference", "--repeat 2").exits(0);
    for (String name : List.of("plan", "comparison")) {
      assertThat(closed(name).validate(project.json("out/" + name + ".json"))).as(name).isEmpty();
    }
    assertThat(closed("plan-attestation").validate(project.json("out/attestation.json"))).isEmpty();
  }
}
