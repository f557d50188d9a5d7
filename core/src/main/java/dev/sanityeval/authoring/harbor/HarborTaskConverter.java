package dev.sanityeval.authoring.harbor;

import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.authoring.draft.TaskDraft;
import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.domain.task.EnvironmentSpec.OwnContainer;
import dev.sanityeval.domain.task.GradingSpec.Reward;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.support.config.ImageSettings;
import dev.sanityeval.support.config.TaskGrants;
import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileData;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.tomlj.TomlArray;
import org.tomlj.TomlPosition;

/** Turns one task in Harbor's format into ours. */
final class HarborTaskConverter {
  static final String INSTRUCTION = "instruction.md";
  static final String LANGUAGE = "shell";

  private static final String SETTINGS = "task.toml";
  private static final double TEST_SECONDS = 600;
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,9}(?:\\.\\d+)?) *([kmg])");

  /** Features that would be silently missing, by the key that asks for each. */
  private static final List<Map.Entry<String, String>> UNSUPPORTED =
      List.of(
          Map.entry("steps", "several steps"),
          Map.entry("environment.gpus", "GPUs"),
          Map.entry("environment.gpu_types", "GPUs"),
          Map.entry("environment.tpu", "a TPU"),
          Map.entry("environment.mcp_servers", "MCP servers"),
          Map.entry("environment.skills_dir", "a skills folder"),
          Map.entry("environment.healthcheck", "a health check"),
          Map.entry("environment.allowed_hosts", "a list of allowed hosts"),
          Map.entry("agent.allowed_hosts", "a list of allowed hosts"),
          Map.entry("verifier.allowed_hosts", "a list of allowed hosts"),
          Map.entry("verifier.environment", "a separate container for its tests"),
          Map.entry("verifier.collect", "commands that collect files"));

  /** Keys that are converted, or that cannot change a verdict. */
  private static final Pattern KNOWN =
      Pattern.compile(
          """
          (?x) (schema_)?version | source | artifacts | multi_step_reward_strategy | (task|metadata)\\..*
          | (agent|verifier)\\.(timeout_sec|user|network_mode) | verifier\\.environment_mode
          | (environment|verifier|solution)\\.env\\..*
          | environment\\.(docker_image|build_timeout_sec|os|cpus|(memory|storage)(_mb)?|workdir|network_mode|allow_internet)
          """);

  private final SourceFolder source;
  private final Problems problems = new Problems();
  private final TomlFile file;
  private final TomlSection root;
  private final TomlSection environment;
  private final TomlSection agent;
  private final TomlSection verifier;
  private final List<String> notes = new ArrayList<>();

  HarborTaskConverter(SourceFolder source) {
    this.source = source;
    file = TomlFile.parse(source.text(SETTINGS), source.show(SETTINGS));
    root = TomlSection.root(List.of(file), problems);
    environment = root.table("environment");
    agent = root.table("agent");
    verifier = root.table("verifier");
  }

  /**
   * @return notes for the user
   * @throws InputException with every reason why it cannot be imported
   */
  List<String> writeTo(TaskDraft draft, String slug) throws IOException {
    refuseUnsupported();
    Optional<String> image = ImageSettings.reference(environment, "docker_image");
    TomlWriter toml = describe(slug, image);
    problems.throwIfAny();
    draft.describe(toml);
    draft.write("README.md", FileData.of(source.text(INSTRUCTION)));
    copy(Reward.TESTS, Reward.TEST_SCRIPT, draft);
    if (image.isEmpty()) {
      copy(OwnContainer.FOLDER, OwnContainer.DOCKERFILE, draft);
    }
    if (source.has("solution")) {
      copy("solution/", Reward.SOLVE_SCRIPT, draft);
    } else {
      notes.add("it has no solution/, so nothing shows that it can be solved");
    }
    return notes;
  }

  /** The file that is run gets LF line endings, because a shell fails on CRLF. */
  private void copy(String folder, String main, TaskDraft draft) throws IOException {
    draft.write(folder, source.tree(folder, path -> !path.equals(main)));
    draft.write(folder + main, FileData.of(source.text(folder + main)));
  }

  private void refuseUnsupported() {
    for (String name : List.of("docker-compose.yaml", "docker-compose.yml")) {
      if (source.has(OwnContainer.FOLDER + name)) {
        refuse(source.show(OwnContainer.FOLDER + name), "several services");
      }
    }
    UNSUPPORTED.stream()
        .filter(entry -> isAsked(file.table().get(entry.getKey())))
        .forEach(entry -> refuse(where(entry.getKey()), entry.getValue()));
    if (environment.choice("os", List.of("linux", "windows")).orElse("").equals("windows")) {
      refuse(environment.where("os"), "Windows");
    }
    Optional<String> mode = verifier.choice("environment_mode", List.of("shared", "separate"));
    if (mode.orElse("").equals("separate")) {
      refuse(verifier.where("environment_mode"), "a separate container for its tests");
    }
    file.table().dottedKeySet().stream()
        .filter(key -> !KNOWN.matcher(key).matches())
        .filter(key -> UNSUPPORTED.stream().noneMatch(entry -> key.startsWith(entry.getKey())))
        .sorted()
        .forEach(key -> notes.add("%s: the unknown key %s is left out".formatted(where(key), key)));
  }

  /** Tools that write these files spell out a default as 0 or an empty list. */
  private static boolean isAsked(@Nullable Object value) {
    return switch (value) {
      case null -> false;
      case Long count -> count != 0;
      case TomlArray list -> !list.isEmpty();
      default -> true;
    };
  }

  private String where(String dottedKey) {
    TomlPosition position = file.table().inputPositionOf(dottedKey);
    return position == null ? file.name() : file.name() + ":" + position.line();
  }

  private void refuse(String where, String what) {
    problems.add(
        where, "asks for " + what + ", which sanity does not support. Run this task with Harbor.");
  }

  private TomlWriter describe(String slug, Optional<String> image) {
    TomlSection about = root.table("task");
    TomlWriter toml = new TomlWriter().comment("Imported from a Harbor task.");
    toml.put("slug", slug).put("name", about.text("name").orElse(slug)).put("language", LANGUAGE);
    String description = about.text("description").orElse("");
    if (!description.isBlank()) {
      toml.put("description", description);
    }
    root.peek("metadata", "difficulty")
        .map(text -> text.toLowerCase(Locale.ROOT))
        .filter(Task.DIFFICULTIES::contains)
        .ifPresent(text -> toml.put("difficulty", text));
    image.ifPresent(name -> toml.put("image", name));
    agent
        .positiveNumber("timeout_sec")
        .map(Math::ceil)
        .ifPresent(s -> toml.put("agent_timeout", s));
    toml.put("timeout", Math.ceil(verifier.positiveNumber("timeout_sec").orElse(TEST_SECONDS)));

    toml.table(Reward.KEY).put("network", asksForNetwork());
    environment.text("workdir").ifPresent(path -> toml.put("workdir", path));
    user("agent").ifPresent(name -> toml.put("user", name));
    user("verifier").ifPresent(name -> toml.put("test_user", name));
    environment.positiveNumber("cpus").ifPresent(cpus -> toml.put("cpus", cpus));
    mebibytes().ifPresent(size -> toml.put("memory_mb", size));
    variables(environment, "env", toml);
    variables(verifier, "test_env", toml);
    variables(root.table("solution"), "solution_env", toml);
    return toml;
  }

  /** A name, or an id. */
  private Optional<String> user(String table) {
    return Optional.ofNullable(file.table().get(List.of(table, "user"))).map(Object::toString);
  }

  private boolean asksForNetwork() {
    boolean asks = networkOf(environment).or(() -> environment.flag("allow_internet")).orElse(true);
    boolean forAgent = networkOf(agent).orElse(asks);
    if (forAgent != networkOf(verifier).orElse(asks)) {
      refuse(file.name(), "one network_mode for its agent and another for its tests");
    }
    if (forAgent) {
      notes.add(
          "it asks for the network, and has none unless you set task_network = true under [sandbox]");
    }
    return forAgent;
  }

  private Optional<Boolean> networkOf(TomlSection table) {
    Optional<String> mode =
        table.choice("network_mode", List.of("public", "no-network", "allowlist"));
    if (mode.orElse("").equals("allowlist")) {
      refuse(table.where("network_mode"), "a list of allowed hosts");
    }
    return mode.map("public"::equals);
  }

  private Optional<Double> mebibytes() {
    Optional<String> typed = environment.text("memory");
    if (typed.isEmpty()) {
      return environment.positiveNumber("memory_mb").map(Math::ceil);
    }
    Matcher size = SIZE.matcher(typed.get().strip());
    if (!size.matches()) {
      environment.problem("memory", "must be a size such as \"2G\".");
      return Optional.empty();
    }
    int power = "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT)) - 1;
    return Optional.of(Math.ceil(Double.parseDouble(size.group(1)) * Math.pow(1024, power)));
  }

  private void variables(TomlSection from, String table, TomlWriter toml) {
    Map<String, String> variables = from.variables("env");
    if (!variables.isEmpty()) {
      toml.table(Reward.KEY, table);
      variables.forEach(toml::put);
    }
    for (String name : TaskGrants.askedFor(variables.values())) {
      notes.add(
          "it asks for your variable %s, and gets it only if you list it in task_env under [sandbox]"
              .formatted(name));
    }
  }
}
