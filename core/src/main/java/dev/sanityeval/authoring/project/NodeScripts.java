package dev.sanityeval.authoring.project;

import dev.sanityeval.support.process.ShellQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Takes apart the {@code test} script of a package.json. It often lints, checks types and demands
 * coverage too, none of which says whether a task is solved.
 */
final class NodeScripts {
  private static final int MAX_DEPTH = 5;
  private static final Pattern STEP =
      Pattern.compile("(?:\"[^\"]*+\"|'[^']*+'|[^;&\"']|(?<!&)&(?!&))++");
  private static final Pattern SCRIPT_CALL =
      Pattern.compile(
          "(?:npm (?:run|run-script)|(?:npm|pnpm|yarn)(?: run)?|node --run)(?: -s| --silent)? ([\\w:.-]+)(?: --)?(.*)");
  private static final Pattern SEVERAL = Pattern.compile("(?:run-s|run-p|npm-run-all) (.*)");
  private static final Pattern RUNNER =
      Pattern.compile(
          "(?:cross-env )?((?:\\w+=(?:\"[^\"]*\"|'[^']*'|\\S*) )*+)(?:(?:c8|nyc) .*?|(?:npx|pnpm exec|pnpm|yarn) )??"
              + "(?:\\S*/\\.bin/)?((?:vitest|jest|_?mocha)(?: .*)?|(?:node|tsx) (?:.* )?(?:--test|\\S*\\bjest(?:\\.js)?)(?: .*)?)");
  private static final Pattern UNWANTED_FLAG =
      Pattern.compile(
          " (?:(?:--reporters?|-R|--test-reporter\\S*?|--coverage[A-Z][A-Za-z]*|--coverage\\.(?!enabled)[\\w.]+|--collectCoverageFrom|--watch-\\w+)"
              + "[= ](?:\"[^\"]*\"|'[^']*'|[^-\\s]\\S*)|(?:--bail|-b)(?:[= ]\\d+)?"
              + "|--(?:coverage|collectCoverage|watch|experimental-test-coverage|test-coverage)\\S*)(?= |$)");
  private static final Pattern BUILD =
      Pattern.compile(
          "(?:npx )?(?:tsc(?!.*--noEmit)|tsup|tshy|rollup|babel|unbuild|esbuild|swc)(?: .*)?");

  private final JsonNode manifest;
  private final List<String> runners = new ArrayList<>();
  private final List<String> buildSteps = new ArrayList<>();

  NodeScripts(JsonNode manifest) {
    this.manifest = manifest;
    Stream.of("test", "test:unit", "test:run", "unit", "test:ci")
        .filter(_ -> runners.isEmpty())
        .forEach(name -> read(name, "", 0));
  }

  boolean has(String script) {
    return manifest.path("scripts").has(script);
  }

  /** The calls of test runners that the grader can read, each as a command of its own. */
  List<String> runners() {
    return runners.stream().distinct().toList();
  }

  /** What the script builds before it tests. */
  List<String> buildSteps() {
    return buildSteps.stream().distinct().toList();
  }

  /** For a package that has a runner and no script for it. */
  Optional<String> installedRunner() {
    return Stream.of("vitest", "jest", "mocha")
        .filter(manifest.path("devDependencies")::has)
        .findFirst()
        .map(name -> command("", name));
  }

  private void read(String name, String arguments, int depth) {
    if (depth > MAX_DEPTH || !has(name)) {
      return;
    }
    if (name.matches("(build|compile|generate|codegen)\\b.*")) {
      addBuildStep("npm run " + name);
      return;
    }
    read("pre" + name, "", depth + 1);
    String script = manifest.path("scripts").path(name).asString("") + arguments;
    STEP.matcher(script).results().forEach(step -> readStep(step.group().strip(), depth));
  }

  private void readStep(String step, int depth) {
    Matcher call = SCRIPT_CALL.matcher(step);
    Matcher several = SEVERAL.matcher(step);
    Matcher runner = RUNNER.matcher(step);
    if (call.matches() && has(call.group(1))) {
      read(call.group(1), call.group(2), depth + 1);
    } else if (several.matches()) {
      for (String word : several.group(1).replaceAll("[\"']", "").split(" +", -1)) {
        String pattern = "\\Q" + word.replace("*", "\\E.*\\Q") + "\\E";
        manifest.path("scripts").propertyNames().stream()
            .filter(name -> name.matches(pattern))
            .forEach(name -> read(name, "", depth + 1));
      }
    } else if (runner.matches()) {
      runners.add(command(runner.group(1), runner.group(2)));
    } else if (BUILD.matcher(step).matches()) {
      addBuildStep("npx " + step.replaceFirst("^npx ", ""));
    }
  }

  private void addBuildStep(String step) {
    if (runners.isEmpty()) {
      buildSteps.add(step);
    }
  }

  private static String command(String assignments, String call) {
    String plain = UNWANTED_FLAG.matcher(call).replaceAll("");
    if (plain.startsWith("vitest")) {
      plain =
          plain.replaceFirst("^vitest( run| watch| dev)?", "vitest run").replace(" --run", "")
              + " --coverage.enabled=false";
    }
    // The grader's own options must stay.
    String variables =
        assignments.replaceFirst(
            "NODE_OPTIONS=(?:\"([^\"]*)\"|'([^']*)'|(\\S*))",
            "NODE_OPTIONS=\"\\$NODE_OPTIONS $1$2$3\"");
    // Node's own runner gets them only from a process before it.
    return variables
        + (plain.startsWith("node ") ? "npx -c " + ShellQuoting.quote(plain) : "npx " + plain);
  }
}
