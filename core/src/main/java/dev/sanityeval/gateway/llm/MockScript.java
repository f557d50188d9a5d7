package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.support.config.ConfigNode;
import dev.sanityeval.support.config.YamlFile;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.ShellQuoting;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The scripted responses of a mock model, read from YAML.
 *
 * @param tokens the usage that each response reports
 */
public record MockScript(List<ScriptTurn> turns, Tokens tokens) {
  /** A placeholder that lets an agent run without a key when its responses come from elsewhere. */
  public static final MockScript SILENT =
      new MockScript(List.of(new ScriptTurn.Say("Done.")), Tokens.NONE);

  private static final List<String> TURN_KEYS =
      List.of("read", "write", "edit", "shell", "tool", "tool_error", "error", "delay", "say");
  private static final long MAX_TOKENS = 999_999_999;
  private static final int MAX_DELAY_SECONDS = 3_600;

  /**
   * @throws InputException with the line of every error
   */
  public static MockScript parse(String yaml, String fileName) {
    Problems problems = new Problems();
    List<ConfigNode> documents = YamlFile.parse(yaml, fileName, problems);
    if (documents.size() != 1) {
      throw new InputException(
          fileName
              + (documents.isEmpty()
                  ? ": is empty. Start it with `turns:`."
                  : ": holds several documents. Keep one."));
    }
    ConfigNode root = documents.getFirst();
    if (!root.isMapping()) {
      throw new InputException(root.where() + ": needs `turns:` above its list of turns.");
    }
    MockScript script = read(root.get("turns"), root.get("usage"));
    root.rejectUnknownKeys();
    problems.throwIfAny();
    return script;
  }

  public static MockScript read(ConfigNode turns, ConfigNode usage) {
    return new MockScript(read(turns).turns(), tokens(usage));
  }

  public static MockScript read(ConfigNode turns) {
    if (!turns.isList() || turns.items().isEmpty()) {
      turns.problem("needs a list of at least one turn, such as `- say: Done.`");
      return SILENT;
    }
    return new MockScript(turns.items().stream().map(MockScript::turn).toList(), Tokens.NONE);
  }

  /** Identifies the script. Runs store it, so the names in {@link ScriptTurn} must not change. */
  public String fingerprint() {
    return "Script[turns=" + turns + "]" + (tokens.equals(Tokens.NONE) ? "" : tokens);
  }

  private static Tokens tokens(ConfigNode usage) {
    long input = usage.get("input_tokens").wholeNumber(0, MAX_TOKENS).orElse(0L);
    long cached = usage.get("cached_input_tokens").wholeNumber(0, MAX_TOKENS).orElse(0L);
    long output = usage.get("output_tokens").wholeNumber(0, MAX_TOKENS).orElse(0L);
    usage.rejectUnknownKeys();
    if (cached > input) {
      usage.problem(
          "must be like {input_tokens: 100, cached_input_tokens: 40, output_tokens: 20}, where the input includes what is cached.");
    }
    return new Tokens(input, cached, 0, 0, output);
  }

  private static ScriptTurn turn(ConfigNode node) {
    Set<String> keys = node.isMapping() ? node.fields().keySet() : Set.of();
    List<String> kinds = TURN_KEYS.stream().filter(keys::contains).toList();
    if (node.isMapping()) {
      Stream.concat(TURN_KEYS.stream(), Stream.of("may_fail")).forEach(node::get);
      node.rejectUnknownKeys();
    }
    if (kinds.size() != 1) {
      node.error("a turn has exactly one of: " + String.join(", ", TURN_KEYS) + ".");
      return new ScriptTurn.Say("");
    }
    ScriptTurn turn = turn(kinds.getFirst(), node.get(kinds.getFirst()));
    if (!node.get("may_fail").flag()) {
      return turn;
    }
    if (turn instanceof ScriptTurn.Call call) {
      return new ScriptTurn.MayFail(call);
    }
    node.get("may_fail").problem("is for a turn that calls a tool. Remove it.");
    return turn;
  }

  private static ScriptTurn turn(String key, ConfigNode value) {
    return switch (key) {
      case "read" -> new ScriptTurn.ReadFile(value.text().orElse(""));
      case "shell" -> new ScriptTurn.RunShell(value.text().orElse(""));
      case "say" -> new ScriptTurn.Say(value.text().orElse(""));
      case "write" -> {
        List<String> texts = all(value, "path", "content");
        yield new ScriptTurn.WriteFile(texts.get(0), texts.get(1));
      }
      case "edit" -> {
        List<String> texts = all(value, "path", "old", "new");
        yield new ScriptTurn.EditFile(texts.get(0), texts.get(1), texts.get(2));
      }
      case "tool" -> tool(value);
      case "tool_error" -> brokenTool(value.requiredText("disk is full"));
      case "delay" -> {
        value.requiredText("1.5");
        double seconds = value.number(0, MAX_DELAY_SECONDS).orElse(0.0);
        yield new ScriptTurn.Delay(Duration.ofMillis(Math.round(1000 * seconds)));
      }
      default -> failure(value);
    };
  }

  private static List<String> all(ConfigNode value, String... keys) {
    List<String> texts = Stream.of(keys).map(key -> value.get(key).text().orElse("")).toList();
    value.rejectUnknownKeys();
    if (!value.fields().keySet().containsAll(List.of(keys))) {
      value.problem("needs each of: " + String.join(", ", keys) + ".");
    }
    return texts;
  }

  private static ScriptTurn tool(ConfigNode value) {
    String name = value.get("name").requiredText("Grep");
    ConfigNode input = value.get("input");
    value.rejectUnknownKeys();
    if (input.isList()) {
      input.problem("must be the tool's arguments, as in {pattern: TODO}.");
    }
    return new ScriptTurn.CallTool(name, input.exists() ? input.json() : Json.object());
  }

  /**
   * Runs a command that really fails, so that every agent sees the failure through its own tool.
   */
  private static ScriptTurn brokenTool(String message) {
    return new ScriptTurn.MayFail(
        new ScriptTurn.RunShell("echo " + ShellQuoting.quote(message) + " >&2; false"));
  }

  private static ScriptTurn failure(ConfigNode value) {
    String status = value.text().orElse("");
    if (!status.matches("[45][0-9][0-9]")) {
      value.problem("must be an HTTP status from 400 to 599.");
      return new ScriptTurn.Say("");
    }
    return new ScriptTurn.Fail(Integer.parseInt(status));
  }
}
