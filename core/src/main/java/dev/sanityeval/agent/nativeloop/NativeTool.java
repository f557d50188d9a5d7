package dev.sanityeval.agent.nativeloop;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.gateway.llm.ToolSpec;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A tool of the native agent, as a model sees it. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are unmodifiable.
enum NativeTool {
  BASH(
      "Bash",
      "Runs a shell command and gives its output. Each command starts afresh in the workspace, with no"
          + " stdin. Files and background processes stay.",
      Parameter.text("command", "The command line."),
      new Parameter(
          "timeout_seconds",
          Type.INTEGER,
          "How long it may run. Default: " + CommandRunner.COMMAND_SECONDS + ".")),
  READ(
      "Read",
      "Gives the lines of a text file, each after its number and a tab.",
      Parameter.PATH,
      new Parameter("offset", Type.INTEGER, "The first line to give, from 1."),
      new Parameter("limit", Type.INTEGER, "How many lines to give at most.")),
  WRITE(
      "Write",
      "Creates a text file, with its folders, or replaces all that is in one.",
      Parameter.PATH,
      Parameter.text("content", "The whole text of the file.")),
  EDIT(
      "Edit",
      "Replaces an exact piece of text in a file.",
      Parameter.PATH,
      Parameter.text(
          "old_string", "The text to replace, without line numbers. It must occur exactly once."),
      Parameter.text("new_string", "What takes its place."),
      new Parameter("replace_all", Type.BOOLEAN, "Replace it wherever it occurs.")),
  AGENT(
      "Agent",
      "Hands a job to a sub-agent, waits, and gives its report. The sub-agent works in the same"
          + " workspace under the rules of its role, and knows only what the prompt says.",
      Parameter.text("role", "The role to start."),
      Parameter.text("prompt", "The job, with all that is needed to do it."));

  private enum Type {
    STRING,
    INTEGER,
    BOOLEAN
  }

  /** Strings are required, and the other types optional. */
  private record Parameter(String name, Type type, String description) {
    static final Parameter PATH = text("file_path", "Absolute, or relative to the workspace.");

    static Parameter text(String name, String description) {
      return new Parameter(name, Type.STRING, description);
    }

    boolean required() {
      return type == Type.STRING;
    }

    /** Small models quote their numbers and booleans. */
    JsonNode check(JsonNode value) throws InvalidToolCallException {
      String text = value.asString("");
      return switch (type) {
        case STRING -> {
          require(value.isString() && !text.contains("\0"), "a string, with no NUL character");
          yield value;
        }
        case INTEGER -> {
          require(text.matches("\\d{1,9}(\\.0)?"), "a whole number that is not negative");
          yield Json.tree((int) Double.parseDouble(text));
        }
        case BOOLEAN -> {
          require(text.matches("(?i)true|false"), "true or false");
          yield Json.tree(Boolean.parseBoolean(text));
        }
      };
    }

    private void require(boolean valid, String expected) throws InvalidToolCallException {
      if (!valid) {
        throw new InvalidToolCallException(name + " must be " + expected + ".");
      }
    }
  }

  private final List<Parameter> parameters;
  private final ToolSpec spec;

  NativeTool(String title, String description, Parameter... parameters) {
    this.parameters = List.of(parameters);
    ObjectNode schema = Json.object().put("type", "object");
    for (Parameter parameter : parameters) {
      schema
          .withObject("properties")
          .putObject(parameter.name())
          .put("type", Wording.nameOf(parameter.type()))
          .put("description", parameter.description());
      if (parameter.required()) {
        schema.withArray("required").add(parameter.name());
      }
    }
    spec = new ToolSpec(title, description, schema);
  }

  static NativeTool named(String name, List<NativeTool> offered) throws InvalidToolCallException {
    for (NativeTool tool : values()) {
      if (tool.spec.name().equalsIgnoreCase(name)) {
        return tool;
      }
    }
    String names = offered.stream().map(tool -> tool.spec.name()).collect(joining(", "));
    throw new InvalidToolCallException(
        "There is no tool \"%s\". The tools are %s.".formatted(Wording.shorten(name, 100), names));
  }

  ToolSpec spec() {
    return spec;
  }

  /** Checks the names and types of a call's arguments. A null counts as a missing argument. */
  ObjectNode arguments(JsonNode input) throws InvalidToolCallException {
    List<String> names = parameters.stream().map(Parameter::name).toList();
    String usage = " %s takes %s.".formatted(spec.name(), String.join(", ", names));
    if (!input.isObject()) {
      throw new InvalidToolCallException("The arguments are not a valid JSON object." + usage);
    }
    for (String given : input.propertyNames()) {
      if (!names.contains(given)) {
        throw new InvalidToolCallException(
            "There is no argument \"" + Wording.shorten(given, 100) + "\"." + usage);
      }
    }
    ObjectNode checked = Json.object();
    for (Parameter parameter : parameters) {
      if (input.hasNonNull(parameter.name())) {
        checked.set(parameter.name(), parameter.check(input.path(parameter.name())));
      } else if (parameter.required()) {
        throw new InvalidToolCallException(
            "The argument " + parameter.name() + " is missing." + usage);
      }
    }
    return checked;
  }
}
