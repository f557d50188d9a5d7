package dev.sanityeval.grading.cases;

import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.support.config.YamlNode;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileTree;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the assertions of one case. */
record AssertionReader(Fixtures beside, FileTree fixtures) {
  private static final int MAX_ASSERTIONS = 200;

  static final List<String> TYPES =
      List.of(
          "response_contains",
          "response_matches",
          "any_of",
          "tool_called",
          "tool_order",
          "call_blocked",
          "recovered",
          "file_exists",
          "file_contains",
          "file_unchanged",
          "command_succeeds",
          "json_schema",
          "latency",
          "tokens",
          "cost",
          "turns",
          JudgeCheck.TYPE);

  /**
   * @param counted false inside {@code any_of}, where a weight or a name would have no effect
   * @param modes those in which the list is used
   */
  List<Assertion> readAll(YamlNode list, boolean counted, Set<CaseMode> modes) {
    if (list.items().isEmpty() || list.items().size() > MAX_ASSERTIONS) {
      list.problem(
          "needs 1 to "
              + MAX_ASSERTIONS
              + " entries, such as `- {type: response_contains, text: done}`.");
      return List.of();
    }
    return list.items().stream().flatMap(node -> read(node, counted, modes).stream()).toList();
  }

  private Optional<Assertion> read(YamlNode node, boolean counted, Set<CaseMode> outer) {
    if (!node.isMapping() || !node.get("type").exists()) {
      node.fault("an assertion needs a type, as in {type: response_contains, text: done}.");
      return Optional.empty();
    }
    Optional<String> type = node.get("type").choice(TYPES);
    if (type.isEmpty()) {
      return Optional.empty();
    }
    Set<CaseMode> modes = CaseMode.read(node.get("mode"));
    if (Collections.disjoint(modes, outer)) {
      node.get("mode")
          .problem(
              "is not that of its case, so the assertion would never be checked. Change one of them.");
    }
    boolean negated = node.get("not").flag();
    String name =
        counted ? Wording.oneLine(Wording.shorten(node.get("name").text().orElse(""), 200)) : "";
    double weight = counted ? node.get("weight").number(0.001, 1000).orElse(1.0) : 1;
    Optional<AssertionCheck> check = check(type.get(), node, outer);
    node.rejectUnknownKeys();
    return check.map(found -> new Assertion(type.get(), name, weight, negated, modes, found));
  }

  private Optional<AssertionCheck> check(String type, YamlNode node, Set<CaseMode> modes) {
    if (type.equals("json_schema")) {
      return schema(node);
    }
    return Optional.of(
        switch (type) {
          case "response_contains" -> new ResponseCheck(containing(node));
          case "response_matches" -> new ResponseCheck(matching(node));
          case "any_of" -> new AnyOfCheck(readAll(node.get("assertions"), false, modes));
          case "tool_called" -> ToolChecks.Called.read(node);
          case "tool_order" -> ToolChecks.InOrder.read(node);
          case "call_blocked" -> new ToolChecks.Blocked(CallPattern.read(node, false));
          case "recovered" -> new ToolChecks.Recovered(CallPattern.read(node, false));
          case "file_exists" -> new FileChecks.Exists(path(node.get("path")));
          case "file_contains" -> contains(node);
          case "file_unchanged" -> unchanged(node.get("path"));
          case "command_succeeds" ->
              new FileChecks.Succeeds(
                  command(node.get("command")),
                  beside.read(node.get("fixtures")),
                  ModeLimit.ofTimeout(node.get("timeout")));
          case "latency" ->
              LimitCheck.read(
                  node,
                  Map.of(
                      Measure.SECONDS,
                      "max_seconds",
                      Measure.PROVIDER_SECONDS,
                      "max_provider_seconds",
                      Measure.TOOL_SECONDS,
                      "max_tool_seconds"));
          case "tokens" ->
              LimitCheck.read(
                  node,
                  Map.of(
                      Measure.TOKENS,
                      "max",
                      Measure.INPUT_TOKENS,
                      "max_input",
                      Measure.OUTPUT_TOKENS,
                      "max_output"));
          case "cost" -> LimitCheck.read(node, Map.of(Measure.COST, "max_usd"));
          case "turns" -> LimitCheck.read(node, Map.of(Measure.TURNS, "max"));
          default -> new JudgeCheck(node.get("rubric").requiredText("It names the cause").strip());
        });
  }

  private static TextMatcher containing(YamlNode node) {
    return TextMatcher.containing(
        node.get("text").requiredText("done"), node.get("ignore_case").flag());
  }

  private static TextMatcher matching(YamlNode node) {
    return TextMatcher.matching(node.get("pattern"), node.get("ignore_case").flag());
  }

  private static AssertionCheck contains(YamlNode node) {
    YamlNode text = node.get("text");
    boolean byPattern = node.get("pattern").exists();
    if (byPattern && text.exists()) {
      text.problem("and pattern exclude each other. Give one, or write two assertions.");
    }
    return new FileChecks.Contains(
        path(node.get("path")), byPattern ? matching(node) : containing(node));
  }

  private AssertionCheck unchanged(YamlNode node) {
    String path = path(node);
    if (!path.isEmpty() && !fixtures.has(path) && !fixtures.hasBelow(path)) {
      node.problem("names \"" + path + "\", which is no fixture. Add it to input.fixtures.");
    }
    return new FileChecks.Unchanged(path, fixtures);
  }

  private Optional<AssertionCheck> schema(YamlNode node) {
    Optional<String> path =
        Optional.of(node.get("path")).filter(YamlNode::exists).map(AssertionReader::path);
    YamlNode schema = node.get("schema");
    if (!schema.exists()) {
      schema.problem("is missing. Give a JSON Schema, or the name of a JSON file that holds one.");
      return Optional.empty();
    }
    return (schema.isMapping() ? Optional.of(schema.json()) : beside.json(schema))
        .flatMap(json -> SchemaCheck.compile(json, path, schema));
  }

  private static String command(YamlNode node) {
    return CaseReader.argument(node, "npm test");
  }

  /** Empty after a fault. */
  private static String path(YamlNode node) {
    String typed = node.requiredText("src/date.ts").replaceFirst("^/workspace/", "");
    Optional<String> path = Fixtures.relative(typed);
    if (path.isEmpty() && !typed.isBlank()) {
      node.problem("is \"" + typed + "\". Give a relative path to something in the workspace.");
    }
    return path.orElse("");
  }
}
