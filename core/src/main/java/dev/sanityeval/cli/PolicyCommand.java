package dev.sanityeval.cli;

import dev.sanityeval.config.Environment;
import dev.sanityeval.policy.Policy;
import dev.sanityeval.policy.PolicyFile;
import dev.sanityeval.policy.Ruling;
import dev.sanityeval.policy.Site;
import dev.sanityeval.policy.TypedCall;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.Context;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.storage.Json;
import dev.sanityeval.trace.NeutralCall;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sanity policy}. */
@Command(
    name = "policy",
    description = "Try a policy on a tool call.",
    subcommands = PolicyCommand.Check.class,
    footer = {"", "Examples:", "  sanity policy check --policy unattended 'Bash:git push'"})
final class PolicyCommand {

  @Command(
      name = "check",
      description = "Say whether a call is allowed, and by which rule. Exits with 1 unless it is.",
      footer = {
        "",
        "Examples:",
        "  sanity policy check --policy unattended 'Bash:git push'",
        "  sanity policy check --policy team.toml --role coder Write:src/a.ts"
      })
  static final class Check implements Action {
    @Option(
        names = "--policy",
        paramLabel = "FILE",
        required = true,
        description = "A JSON or TOML file, or development or unattended.")
    String policy = "";

    @Option(names = "--role", paramLabel = "R", description = "The role that makes the call.")
    @Nullable String role;

    @Option(
        names = {"-w", "--workspace"},
        paramLabel = "DIR",
        description = "Stands for /workspace, so its links count. Default: the current folder.")
    String workspace = ".";

    @Parameters(paramLabel = "CALL", description = "Such as 'Bash:npm test' or Write:src/a.ts.")
    String call = "";

    @Mixin JsonFlag json;

    record Explanation(
        int formatVersion,
        boolean allowed,
        Ruling.Outcome decision,
        String reason,
        List<Cited> rules) {}

    record Cited(String rule, String where) {}

    @Override
    public int run(Context context, Terminal terminal) {
      Environment environment = context.environment();
      Problems problems = new Problems();
      Optional<PolicyFile> file =
          problems.attempt(() -> PolicyFile.load(policy, environment, context.product()));
      Optional<NeutralCall> asked = problems.attempt(() -> TypedCall.parse(call));
      if (!Files.isDirectory(environment.path(workspace))) {
        problems.add("--workspace", workspace + " is not a folder.");
      }
      problems.throwIfAny();
      Policy rules = file.orElseThrow().policy();
      if (role != null) {
        rules.requireRole(role, "--role");
      }
      Ruling ruling =
          rules.rule(
              role,
              asked.orElseThrow(),
              Site.outside(environment.path(workspace), Sandbox.WORKSPACE, Sandbox.HOME));
      boolean allowed = ruling.outcome() == Ruling.Outcome.ALLOWED;
      List<Cited> cited =
          ruling.rules().stream().map(rule -> new Cited(rule.text(), rule.where())).toList();
      if (json.on) {
        terminal.printJson(
            new Explanation(
                Json.FORMAT_VERSION, allowed, ruling.outcome(), ruling.reason(), cited));
      } else {
        terminal.print(
            switch (ruling.outcome()) {
              case ALLOWED -> Terminal.Tone.GOOD;
              case ASK -> Terminal.Tone.CAUTION;
              case BLOCKED -> Terminal.Tone.BAD;
            },
            Wording.nameOf(ruling.outcome()),
            ": " + ruling.reason());
        cited.forEach(rule -> terminal.print("  " + rule.where() + ": " + rule.rule()));
      }
      return allowed ? ExitCode.DONE : ExitCode.CHECK_FAILED;
    }
  }
}
