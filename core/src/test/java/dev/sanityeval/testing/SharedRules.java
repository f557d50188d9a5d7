package dev.sanityeval.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What must hold in every kind of sandbox when the project's folder is shared for writing. */
public final class SharedRules {
  private static final String MARKER = "# marker-of-the-rules\n";

  private SharedRules() {}

  public static void check(Project project, String flags) throws IOException {
    project.write("sanity.toml", MARKER);
    project.write("rules/policy.toml", MARKER + "deny = ['Bash:git push']");
    project.program("rules/hook", "#!/bin/sh\n" + MARKER);
    project.write("rules/review.sh", MARKER);
    project.write("plan.toml", MARKER + "[[runs]]\nagent = 'native'\npolicy = 'rules/policy.toml'");
    project.write(
        "own.toml",
        MARKER
            + """
            sandbox.shared_readwrite_dirs = ['%s']
            hooks.pre_tool_use = [{command = 'rules/hook'}]
            hooks.post_tool_use = [{command = 'sh', args = ['rules/review.sh']}]
            """
                .formatted(project.dir));
    project.write("notes.txt", "a plain file\n");
    List<String> files =
        List.of(
            "sanity.toml",
            "own.toml",
            "plan.toml",
            "rules/policy.toml",
            "rules/hook",
            "rules/review.sh");
    String line =
        "cd %s; for f in notes.txt %s; do cat $f; echo spoilt >> $f; mv $f $f.old; done; mv rules moved"
            .formatted(project.dir, String.join(" ", files));
    project.write("script.yaml", "turns: [shell: " + Json.compact(line) + "]");

    project
        .sanity(
            "--config own.toml batch --config plan.toml --tasks-dir tasks --mock script.yaml --output out "
                + flags)
        .exits(0);

    assertThat(project.trace("add").getFirst().path("output").asString())
        .contains("a plain file")
        .doesNotContain("marker");
    assertThat(project.read("notes.txt.old")).contains("spoilt");
    for (String file : files) {
      assertThat(project.read(file)).as(file).contains(MARKER).doesNotContain("spoilt");
    }
    JsonNode policySnapshot = project.json("out/attestation.json").path("governance");
    assertThat(List.of("policy_hash", "hooks_hash", "config_hash"))
        .allMatch(key -> policySnapshot.path(key).asString().startsWith("blake3:"));
    project.sanity("verify out").exits(0);
  }
}
