package dev.sanityeval.gateway.policy;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.shell.UnanalyzableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Parses the JavaScript that Codex's model sends in place of tool calls. A script is accepted only
 * if every tool call has literal arguments, and nothing else in it could reach a tool.
 */
final class CodexScriptParser {
  private static final String TEXT =
      "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]++|\\\\.)*+'|`(?:[^`\\\\$]++|\\\\.|\\$(?!\\{))*+`";
  private static final Pattern SKIPPED =
      Pattern.compile("(?:[ \\t\\r\\n]++|//[^\\n\\r\\u2028\\u2029]*+)*+");
  private static final Pattern TOKEN =
      Pattern.compile(TEXT + "|[A-Za-z_]\\w*+|-?\\d++|\\?\\?|[(){}\\[\\],;:.=+]");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|.)");
  private static final Set<String> NAMES = Set.of("await", "text", "JSON", "Promise", "null");
  private static final Set<String> PROPERTIES =
      Set.of("output", "exit_code", "session_id", "stringify", "all", "trim", "slice", "join");
  private static final int MAX_TOKENS = 2000;

  private final List<String> tokens = new ArrayList<>();
  private final Map<String, JsonNode> constants = new HashMap<>();
  private final Set<String> declared = new HashSet<>();
  private int at;

  private CodexScriptParser(String script) {
    Matcher skipped = SKIPPED.matcher(script);
    Matcher token = TOKEN.matcher(script);
    for (int from = 0;
        skipped.region(from, script.length()).lookingAt() && skipped.end() < script.length();
        from = token.end()) {
      require(
          token.region(skipped.end(), script.length()).lookingAt() && tokens.size() < MAX_TOKENS);
      tokens.add(token.group());
    }
  }

  /**
   * Returns the calls that a script makes, or the call itself if it is not a script.
   *
   * @throws UnanalyzableException if the script's calls cannot be determined
   */
  static List<NormalizedToolCall> unfold(NormalizedToolCall call) {
    String script = call.text("script");
    return call.agentTool().equals("exec")
            && call.equals(NormalizedToolCall.of("exec", Json.tree(script)))
        ? new CodexScriptParser(script).calls()
        : List.of(call);
  }

  private List<NormalizedToolCall> calls() {
    List<NormalizedToolCall> calls = new ArrayList<>();
    while (at < tokens.size()) {
      String before = at == 0 ? ";" : tokens.get(at - 1);
      String token = next();
      switch (token) {
        case "tools" -> {
          require(next().equals("."));
          String name = next();
          require(!name.matches("exec|constructor|__.*") && next().equals("("));
          calls.add(NormalizedToolCall.of(name, literal(0)));
          require(next().equals(")"));
        }
        case "const", "let" -> declare();
        case "." -> require(PROPERTIES.contains(next()));
        // After a value, a bracket would access a property by a computed name.
        case "[" -> require(before.matches("[(,=]"));
        case "=", "{", "}", ":" -> require(false);
        default ->
            require(
                !token.matches("[A-Za-z_]\\w*")
                    || NAMES.contains(token)
                    || declared.contains(token));
      }
    }
    return calls;
  }

  private void declare() {
    String name = next();
    require(name.matches("[A-Za-z_]\\w*") && !name.equals("tools") && declared.add(name));
    require(next().equals("=") && at < tokens.size());
    if (isText(tokens.get(at)) && at + 1 < tokens.size() && tokens.get(at + 1).equals(";")) {
      constants.put(name, literal(0));
    }
  }

  private JsonNode literal(int depth) {
    String token = next();
    require(depth < 16);
    if (token.equals("{")) {
      ObjectNode object = Json.object();
      while (!take("}")) {
        String key = next();
        key = isText(key) ? text(key) : key;
        require(!key.equals("__proto__") && next().equals(":"));
        object.set(key, literal(depth + 1));
        require(take(",") || tokens.subList(at, tokens.size()).indexOf("}") == 0);
      }
      return object;
    } else if (token.equals("[")) {
      ArrayNode array = Json.object().arrayNode();
      while (!take("]")) {
        array.add(literal(depth + 1));
        require(take(",") || tokens.subList(at, tokens.size()).indexOf("]") == 0);
      }
      return array;
    }
    return isText(token)
        ? Json.tree(text(token))
        : Optional.ofNullable(constants.get(token))
            .or(() -> Json.parse(token))
            .orElseThrow(CodexScriptParser::unanalyzable);
  }

  private static boolean isText(String token) {
    return "\"'`".indexOf(token.charAt(0)) >= 0;
  }

  private static String text(String token) {
    require(!token.contains("\r"));
    Matcher escapes = ESCAPE.matcher(token.substring(1, token.length() - 1));
    return escapes.replaceAll(escape -> Matcher.quoteReplacement(unescape(escape.group(1))));
  }

  private static String unescape(String code) {
    require(!code.matches("[0-9bfuvx]"));
    return switch (code) {
      case "n" -> "\n";
      case "r" -> "\r";
      case "t" -> "\t";
      default ->
          code.length() == 5 ? Character.toString(Integer.parseInt(code.substring(1), 16)) : code;
    };
  }

  private boolean take(String wanted) {
    boolean found = at < tokens.size() && tokens.get(at).equals(wanted);
    at += found ? 1 : 0;
    return found;
  }

  private String next() {
    require(at < tokens.size());
    return tokens.get(at++);
  }

  private static void require(boolean understood) {
    if (!understood) {
      throw unanalyzable();
    }
  }

  private static UnanalyzableException unanalyzable() {
    return new UnanalyzableException(
        "this JavaScript does more than call tools with arguments that are written out, as in"
            + " text(await tools.exec_command({cmd: \"ls\"}))");
  }
}
