package dev.sanityeval.results.toolerrors;

import com.google.re2j.Pattern;
import dev.sanityeval.results.toolerrors.LenientShellParser.Command;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Installation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rules that classify failures: those in the user's files, and then the built-in ones. */
public final class TriageRules {
  private record Expected(Pattern command, int exit) {}

  private record Noise(Pattern pattern, @Nullable Pattern unless) {}

  private final List<TriageRule> rules;
  private final int userRuleCount;
  private final PhraseIndex<Integer> phrases;
  private final Set<String> readers = new HashSet<>();
  private final Set<String> quiet = new HashSet<>();
  private final List<Expected> expected = new ArrayList<>();
  private final List<Noise> noise = new ArrayList<>();
  private final List<Pattern> successes = new ArrayList<>();

  private TriageRules(List<TomlFile> userFiles, Problems problems) {
    Map<String, TriageRule> byId = new LinkedHashMap<>();
    userFiles.forEach(file -> read(file, byId, problems));
    userRuleCount = byId.size();
    String builtIn = Installation.text("triage.toml").orElseThrow();
    read(TomlFile.parse(builtIn, "triage.toml"), byId, problems);
    problems.throwIfAny();
    rules = List.copyOf(byId.values());
    phrases =
        new PhraseIndex<>(
            IntStream.range(0, rules.size()).boxed().toList(), i -> rules.get(i).text());
  }

  /** The same on every machine. */
  public static TriageRules builtIn() {
    return new TriageRules(List.of(), new Problems());
  }

  /**
   * Loads the named files, then those in the user's {@code triage} folder, then ours.
   *
   * @throws dev.sanityeval.support.errors.InputException with all problems, earlier ones included
   */
  public static TriageRules load(
      List<Path> named, ProcessEnvironment environment, Problems problems) throws IOException {
    List<Path> files = new ArrayList<>(named);
    FileOps.children(environment.configFolder().resolve("triage")).stream()
        .filter(file -> FileOps.name(file).toLowerCase(Locale.ROOT).matches("[^.].*\\.toml"))
        .forEach(files::add);
    List<TomlFile> parsed = new ArrayList<>();
    for (Path file : files) {
      problems.attempt(() -> TomlFile.read(file, environment.show(file))).ifPresent(parsed::add);
    }
    return new TriageRules(parsed, problems);
  }

  private void read(TomlFile file, Map<String, TriageRule> byId, Problems problems) {
    TomlSection root = TomlSection.root(List.of(file), problems);
    readers.addAll(root.texts("readers"));
    quiet.addAll(root.texts("quiet"));
    Set<String> ids = new HashSet<>();
    for (TomlSection table : root.tables("rule")) {
      TriageRule rule = TriageRule.read(table);
      if (!ids.add(rule.id()) || rule.id().equals(TriageRule.UNKNOWN.id())) {
        table.problem("id", "\"" + rule.id() + "\" is taken. Choose another.");
      }
      byId.putIfAbsent(rule.id(), rule);
    }
    for (TomlSection table : root.tables("expected")) {
      table.require("command");
      int exit = table.integer("exit", 1, 255).orElse(1);
      TriageRule.pattern(table, "command")
          .ifPresent(command -> expected.add(new Expected(command, exit)));
    }
    for (TomlSection table : root.tables("noise")) {
      table.require("pattern");
      Pattern unless = TriageRule.pattern(table, "unless").orElse(null);
      TriageRule.pattern(table, "pattern")
          .ifPresent(pattern -> noise.add(new Noise(pattern, unless)));
    }
    for (TomlSection table : root.tables("success")) {
      table.require("pattern");
      TriageRule.pattern(table, "pattern").ifPresent(successes::add);
    }
    root.rejectUnknownKeys();
  }

  /** In the order in which they are tried. */
  List<TriageRule> all() {
    return rules;
  }

  boolean isUserRule(int index) {
    return index < userRuleCount;
  }

  /** Each phrase in the text, with the index of its rule in {@link #all}. */
  List<PhraseIndex.Hit<Integer>> phrasesIn(String text) {
    return phrases.find(text);
  }

  boolean isReader(Command command) {
    return names(readers, command);
  }

  boolean isQuiet(Command command) {
    return names(quiet, command);
  }

  /** A name is a program, or a program and its subcommand, such as "git log". */
  private static boolean names(Set<String> names, Command command) {
    List<String> words = command.words();
    int next = 1;
    while (next < words.size() && words.get(next).startsWith("-")) {
      next += Set.of("-C", "-c", "-n").contains(words.get(next)) ? 2 : 1;
    }
    return names.contains(command.program())
        || (next < words.size() && names.contains(command.program() + " " + words.get(next)));
  }

  boolean isExpected(Command command, int exit) {
    String line = String.join(" ", command.words());
    return expected.stream()
        .anyMatch(each -> each.exit() == exit && each.command().matcher(line).lookingAt());
  }

  boolean isNoise(String line) {
    return noise.stream()
        .anyMatch(each ->
            each.pattern().matcher(line).find()
                && (each.unless() == null || !each.unless().matcher(line).find()));
  }

  boolean isSuccess(String line) {
    return successes.stream().anyMatch(pattern -> pattern.matcher(line).find());
  }
}
