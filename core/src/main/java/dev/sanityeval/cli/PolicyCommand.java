package dev.sanityeval.cli;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.gateway.policy.PathContext;
import dev.sanityeval.gateway.policy.Policy;
import dev.sanityeval.gateway.policy.PolicyFile;
import dev.sanityeval.gateway.policy.RuleMatch;
import dev.sanityeval.gateway.policy.ToolCallParser;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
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
    footer = "  sanity policy check --policy unattended 'Bash:git push'")
final class PolicyCommand {

  @Command(
      name = "check",
      description = "Say whether a call is allowed, and by which rule. Exits with 1 unless it is.",
      footer = {
        "  sanity policy check --policy unattended 'Bash:git push'",
        "  sanity policy check --policy team.toml --role coder Write:src/a.ts"
      })
  static final class Check implements CliCommand {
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
        description =
            "The folder to treat as /workspace, with its links. Default: the current folder.")
    String workspace = ".";

    @Parameters(paramLabel = "CALL", description = "Such as 'Bash:npm test' or Write:src/a.ts.")
    String call;

    @Mixin JsonFlag json;

    record Explanation(
        int formatVersion,
        boolean allowed,
        RuleMatch.Outcome decision,
        String reason,
        List<Cited> rules) {}

    record Cited(String rule, String where) {}

    @Override
    public int run(CommandContext context, Terminal terminal) {
      ProcessEnvironment environment = context.environment();
      Problems problems = new Problems();
      Optional<PolicyFile> file =
          problems.attempt(() -> PolicyFile.load(policy, environment, context.installation()));
      Optional<NormalizedToolCall> asked = problems.attempt(() -> ToolCallParser.parse(call));
      if (!Files.isDirectory(environment.path(workspace))) {
        problems.add("--workspace", workspace + " is not a folder.");
      }
      problems.throwIfAny();
      Policy rules = file.orElseThrow().policy();
      if (role != null) {
        rules.requireRole(role, "--role");
      }
      RuleMatch match =
          rules.rule(
              role,
              asked.orElseThrow(),
              PathContext.outside(environment.path(workspace), Sandbox.WORKSPACE, Sandbox.HOME));
      boolean allowed = match.outcome() == RuleMatch.Outcome.ALLOWED;
      List<Cited> cited =
          match.rules().stream().map(rule -> new Cited(rule.text(), rule.where())).toList();
      if (json.on) {
        terminal.printJson(
            new Explanation(Json.FORMAT_VERSION, allowed, match.outcome(), match.reason(), cited));
      } else {
        terminal.print(
            switch (match.outcome()) {
              case ALLOWED -> Terminal.Tone.GOOD;
              case ASK -> Terminal.Tone.CAUTION;
              case BLOCKED -> Terminal.Tone.BAD;
            },
            Wording.nameOf(match.outcome()),
            ": " + match.reason());
        cited.forEach(rule -> terminal.print("  " + rule.where() + ": " + rule.rule()));
      }
      return allowed ? ExitCode.DONE : ExitCode.CHECK_FAILED;
    }
  }
}
