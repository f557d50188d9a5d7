package dev.sanityeval.model;

import dev.sanityeval.config.Yaml;
import dev.sanityeval.config.YamlFile;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.process.Shell;
import dev.sanityeval.storage.Json;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The turns that stand in for a model, read from YAML.
 *
 * @param tokens what each answer claims to have used
 */
public record Script(List<Turn> turns, Tokens tokens) {
  /** For an agent that is to need no key, where its answers come from elsewhere. */
  public static final Script SILENT = new Script(List.of(new Turn.Say("Done.")), Tokens.NONE);

  private static final List<String> TURN_KEYS =
      List.of("read", "write", "edit", "shell", "tool", "tool_error", "error", "delay", "say");
  private static final long MOST_TOKENS = 999_999_999;
  private static final int LONGEST_DELAY_SECONDS = 3_600;

  /**
   * @throws InputException with the line of every fault
   */
  public static Script parse(String yaml, String fileName) {
    Problems problems = new Problems();
    List<Yaml> documents = YamlFile.parse(yaml, fileName, problems);
    if (documents.size() != 1) {
      throw new InputException(
          fileName
              + (documents.isEmpty()
                  ? ": is empty. Start it with `turns:`."
                  : ": holds several documents. Keep one."));
    }
    Yaml root = documents.getFirst();
    if (!root.isMapping()) {
      throw new InputException(root.where() + ": needs `turns:` above its list of turns.");
    }
    Script script = read(root.get("turns"), root.get("usage"));
    root.rejectUnknownKeys();
    problems.throwIfAny();
    return script;
  }

  public static Script read(Yaml turns, Yaml usage) {
    return new Script(read(turns).turns(), tokens(usage));
  }

  public static Script read(Yaml turns) {
    if (!turns.isList() || turns.items().isEmpty()) {
      turns.problem("needs a list of at least one turn, such as `- say: Done.`");
      return SILENT;
    }
    return new Script(turns.items().stream().map(Script::turn).toList(), Tokens.NONE);
  }

  /** The same for two scripts that answer alike. */
  public String fingerprint() {
    return "Script[turns=" + turns + "]" + (tokens.equals(Tokens.NONE) ? "" : tokens);
  }

  private static Tokens tokens(Yaml usage) {
    long input = usage.get("input_tokens").wholeNumber(0, MOST_TOKENS).orElse(0L);
    long cached = usage.get("cached_input_tokens").wholeNumber(0, MOST_TOKENS).orElse(0L);
    long output = usage.get("output_tokens").wholeNumber(0, MOST_TOKENS).orElse(0L);
    usage.rejectUnknownKeys();
    if (cached > input) {
      usage.problem(
          "must be like {input_tokens: 100, cached_input_tokens: 40, output_tokens: 20}, where the input includes what is cached.");
    }
    return new Tokens(input, cached, 0, 0, output);
  }

  private static Turn turn(Yaml node) {
    Set<String> keys = node.isMapping() ? node.fields().keySet() : Set.of();
    List<String> kinds = TURN_KEYS.stream().filter(keys::contains).toList();
    if (node.isMapping()) {
      Stream.concat(TURN_KEYS.stream(), Stream.of("may_fail")).forEach(node::get);
      node.rejectUnknownKeys();
    }
    if (kinds.size() != 1) {
      node.fault("a turn has exactly one of: " + String.join(", ", TURN_KEYS) + ".");
      return new Turn.Say("");
    }
    Turn turn = turn(kinds.getFirst(), node.get(kinds.getFirst()));
    if (!node.get("may_fail").flag()) {
      return turn;
    }
    if (turn instanceof Turn.Call call) {
      return new Turn.MayFail(call);
    }
    node.get("may_fail").problem("is for a turn that calls a tool. Remove it.");
    return turn;
  }

  private static Turn turn(String key, Yaml value) {
    return switch (key) {
      case "read" -> new Turn.ReadFile(value.text().orElse(""));
      case "shell" -> new Turn.RunShell(value.text().orElse(""));
      case "say" -> new Turn.Say(value.text().orElse(""));
      case "write" -> {
        List<String> texts = all(value, "path", "content");
        yield new Turn.WriteFile(texts.get(0), texts.get(1));
      }
      case "edit" -> {
        List<String> texts = all(value, "path", "old", "new");
        yield new Turn.EditFile(texts.get(0), texts.get(1), texts.get(2));
      }
      case "tool" -> tool(value);
      case "tool_error" -> brokenTool(value.requiredText("disk is full"));
      case "delay" -> {
        value.requiredText("1.5");
        double seconds = value.number(0, LONGEST_DELAY_SECONDS).orElse(0.0);
        yield new Turn.Delay(Duration.ofMillis(Math.round(1000 * seconds)));
      }
      default -> failure(value);
    };
  }

  private static List<String> all(Yaml value, String... keys) {
    List<String> texts = Stream.of(keys).map(key -> value.get(key).text().orElse("")).toList();
    value.rejectUnknownKeys();
    if (!value.fields().keySet().containsAll(List.of(keys))) {
      value.problem("needs each of: " + String.join(", ", keys) + ".");
    }
    return texts;
  }

  private static Turn tool(Yaml value) {
    String name = value.get("name").requiredText("Grep");
    Yaml input = value.get("input");
    value.rejectUnknownKeys();
    if (input.isList()) {
      input.problem("must be the tool's arguments, as in {pattern: TODO}.");
    }
    return new Turn.CallTool(name, input.exists() ? input.json() : Json.object());
  }

  /** A command really fails, so that every agent meets the failure in its own tool. */
  private static Turn brokenTool(String message) {
    return new Turn.MayFail(new Turn.RunShell("echo " + Shell.quote(message) + " >&2; false"));
  }

  private static Turn failure(Yaml value) {
    String status = value.text().orElse("");
    if (!status.matches("[45][0-9][0-9]")) {
      value.problem("must be an HTTP status from 400 to 599.");
      return new Turn.Say("");
    }
    return new Turn.Fail(Integer.parseInt(status));
  }
}
