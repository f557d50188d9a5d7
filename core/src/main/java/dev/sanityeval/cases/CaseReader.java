package dev.sanityeval.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.config.Yaml;
import dev.sanityeval.model.Script;
import dev.sanityeval.policy.Rule;
import dev.sanityeval.policy.Rules;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.Trees;
import dev.sanityeval.task.Task;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads one case from its YAML. */
record CaseReader(Yaml root, Path source, Fixtures beside) {
  /** Linux takes 128 KiB in one argument. */
  private static final int LONGEST_ARGUMENT = 100_000;

  private static final List<String> INPUT_KEYS =
      List.of("prompt", "mode", "fixtures", "toolchain", "timeout", "policy");

  /** Of use only if it reported no fault. */
  Case read() {
    if (root.get("format_version").wholeNumber(1, Integer.MAX_VALUE).orElse(1L)
        > Json.FORMAT_VERSION) {
      throw new InputException(
          "%s: is in a later format than %d, the last that this release reads. Use a newer sanity."
              .formatted(root.get("format_version").where(), Json.FORMAT_VERSION));
    }
    Yaml input = root.get("input");
    Yaml mock = root.get("mock");
    Set<Mode> modes = Mode.read(input.get("mode"));
    FileTree fixtures = beside.read(input.get("fixtures"));
    if (fixtures.has(Trees.name(source)) || fixtures.hasBelow(Case.RECORDINGS)) {
      input
          .get("fixtures")
          .problem("would show the agent its own case file or recordings. Leave those out.");
    }
    List<Assertion> assertions =
        new AssertionReader(beside, fixtures).readAll(root.get("assertions"), true, modes);
    Case read =
        new Case(
            id(root.get("id")),
            Wording.oneLine(Wording.shorten(root.get("description").text().orElse(""), 500)),
            root.get("tags").items().stream().map(CaseReader::tag).distinct().toList(),
            root.get("weight").number(0.001, 1000).orElse(1.0),
            argument(input.get("prompt"), "What does src/date.ts export?").strip(),
            modes,
            fixtures,
            input.get("toolchain").text().orElse("shell"),
            Limit.ofTimeout(input.get("timeout")),
            policy(input.get("policy")),
            script(mock),
            recording(mock),
            assertions,
            source,
            root.where(),
            hash());
    INPUT_KEYS.stream()
        .filter(root.fields()::containsKey)
        .forEach(key -> root.get(key).problem("belongs under `input:`. Move it there."));
    // Such keys hold what anchors refer to.
    root.fields().keySet().stream().filter(key -> key.startsWith("x-")).forEach(root::get);
    Stream.of(root, input, mock).filter(Yaml::isMapping).forEach(Yaml::rejectUnknownKeys);
    return read;
  }

  /** Comments, layout and aliases play no part. */
  private String hash() {
    return Blake3.of(root.json() + beside.fingerprint());
  }

  private static String id(Yaml node) {
    String id = Normalizer.normalize(node.requiredText("TOOL-003").strip(), Normalizer.Form.NFC);
    if (!id.isEmpty() && (!Task.isName(id) || id.getBytes(UTF_8).length > 150)) {
      node.problem("may hold only letters, digits and . _ + -, up to 100 of them (150 bytes).");
    }
    return id;
  }

  private static String tag(Yaml node) {
    String tag = Cases.fold(node.requiredText("smoke"));
    if (tag.contains(",")) {
      node.fault("a tag has no comma. Write a list, as in tags: [smoke, files].");
    }
    return tag;
  }

  /** Text that goes on a command line. */
  static String argument(Yaml node, String example) {
    String text = node.requiredText(example);
    if (text.getBytes(UTF_8).length > LONGEST_ARGUMENT || text.contains("\0")) {
      node.problem(
          "is over the limit of 100,000 bytes, or holds a NUL. Put that part in a fixture.");
    }
    return text;
  }

  private static Optional<Script> script(Yaml mock) {
    if (!mock.isMapping()) {
      return Optional.of(mock).filter(Yaml::exists).map(Script::read);
    }
    Yaml turns = mock.get("turns");
    Yaml usage = mock.get("usage");
    if (!mock.get("recording").exists()) {
      return Optional.of(Script.read(turns, usage));
    }
    if (turns.exists() || usage.exists()) {
      mock.problem(
          "has a recording, which leaves no use for turns or usage. Keep one or the other.");
    }
    return Optional.empty();
  }

  private Optional<String> recording(Yaml mock) {
    if (!mock.isMapping() || !mock.get("recording").exists()) {
      return Optional.empty();
    }
    return beside.inside(mock.get("recording"));
  }

  /** There is no ask list, since a case must end alike whether or not a person is watching. */
  private static Rules policy(Yaml node) {
    Yaml allow = node.get("allow");
    List<Rule> deny = rules(node.get("deny"));
    node.rejectUnknownKeys();
    return new Rules("the case", allow.exists() ? rules(allow) : null, deny, List.of());
  }

  private static List<Rule> rules(Yaml list) {
    return list.items().stream()
        .flatMap(item ->
            item
                .text()
                .flatMap(text -> item.attempt(() -> Rule.parse(text, item.where())))
                .stream())
        .toList();
  }
}
