package dev.sanityeval.grading.cases;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.config.ConfigNode;
import dev.sanityeval.support.config.YamlFile;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cases in some files and folders, in the order of their paths and lines. */
public record CaseCatalog(List<Case> all) {
  private static final int MAX_CASES = 10_000;

  /**
   * @param show gives a path the name that messages use
   * @throws InputException with every problem of every case
   */
  public static CaseCatalog load(List<Path> paths, Function<Path, String> show) {
    Problems problems = new Problems();
    Set<Path> files = new LinkedHashSet<>();
    for (Path path : paths) {
      try {
        List<Path> found =
            Files.isDirectory(path) ? yamlFiles(path.toRealPath()) : List.of(inRealFolder(path));
        if (found.isEmpty()) {
          problems.add(
              show.apply(path),
              "holds no .yaml or .yml file. Name a case file, or a folder of them.");
        }
        files.addAll(found);
      } catch (IOException e) {
        problems.add(Wording.describe(e));
      }
    }
    Map<Fixtures.Key, Fixtures.Content> known = new HashMap<>();
    Set<Path> fixtures = new HashSet<>();
    List<CaseFile> read =
        files.stream().map(file -> CaseFile.of(file, show.apply(file), known, fixtures)).toList();
    List<Case> cases = new ArrayList<>();
    for (CaseFile file : read) {
      // A fixture may be YAML too.
      Stream<Path> ancestors = Stream.iterate(file.source(), Objects::nonNull, Path::getParent);
      if (ancestors.noneMatch(fixtures::contains) || file.namesItself()) {
        file.problems().all().forEach(problems::add);
        cases.addAll(file.cases());
      } else if (file.problems().all().isEmpty()) {
        problems.add(
            show.apply(file.source()),
            "holds cases and is also another case's fixture, so an agent could read it. Move it.");
      }
    }
    checkIds(cases, problems);
    problems.throwIfAny();
    return new CaseCatalog(cases);
  }

  /** One file, which may turn out to be a fixture and not a case file. */
  private record CaseFile(Path source, List<Case> cases, Problems problems) {
    static CaseFile of(
        Path source, String name, Map<Fixtures.Key, Fixtures.Content> known, Set<Path> fixtures) {
      Problems problems = new Problems();
      Optional<List<ConfigNode>> nodes =
          problems.attempt(() ->
              YamlFile.parse(TextFiles.read(source, name), name, problems).stream()
                  .flatMap(document -> document.items().stream())
                  .toList());
      if (nodes.filter(List::isEmpty).isPresent()) {
        problems.add(name, "holds no case. Write one, starting with `id:`.");
      }
      Path folder = requireNonNull(source.getParent());
      List<Case> cases = new ArrayList<>();
      for (ConfigNode node : nodes.orElse(List.of())) {
        if (node.isMapping()
            && Stream.of("id", "input", "assertions").anyMatch(node.fields()::containsKey)) {
          Fixtures caseFiles = new Fixtures(folder, known, fixtures, new StringBuilder());
          problems.attempt(new CaseReader(node, source, caseFiles)::read).ifPresent(cases::add);
        } else {
          node.error(
              "is not a case, because it has no id, input or assertions. A file holds one case, or a list of them.");
        }
      }
      return new CaseFile(source, cases, problems);
    }

    boolean namesItself() {
      return cases.stream().anyMatch(one -> one.fixtures().has(FileOps.name(source)));
    }
  }

  private static Path inRealFolder(Path file) {
    return FileOps.real(requireNonNull(file.getParent())).resolve(FileOps.name(file));
  }

  /** Leaves out what is hidden, installed packages, and the results of runs. */
  private static List<Path> yamlFiles(Path folder) throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path entry : FileOps.children(folder)) {
      String name = FileOps.name(entry);
      if (name.startsWith(".") || name.equals("node_modules")) {
        continue;
      }
      if (Files.isDirectory(entry, NOFOLLOW_LINKS)
          && !Files.exists(entry.resolve("run-config.json"))) {
        files.addAll(yamlFiles(entry));
      } else if (Files.isRegularFile(entry) && name.matches("(?is).*\\.ya?ml")) {
        files.add(entry);
      }
    }
    return files;
  }

  /** An id names a folder, and some file systems are case-insensitive. */
  private static void checkIds(List<Case> cases, Problems problems) {
    Map<String, Case> byId = new HashMap<>();
    for (Case one : cases) {
      Case duplicate = byId.putIfAbsent(fold(one.id()), one);
      if (duplicate != null && !one.id().isEmpty()) {
        problems.add(
            one.where(),
            "duplicate id \"%s\": the case at %s has it too. Rename one."
                .formatted(one.id(), duplicate.where()));
      }
    }
    if (cases.size() > MAX_CASES) {
      problems.add("there are more cases than the limit of 10,000. Name fewer files.");
    }
  }

  static String fold(String word) {
    return Normalizer.normalize(word.strip(), Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
  }

  /**
   * Those with one of the ids and one of the tags. An empty list selects everything.
   *
   * @throws InputException for each unknown id or tag, or if nothing is left
   */
  public List<Case> select(List<String> ids, List<String> tags) {
    Problems problems = new Problems();
    Set<String> wantedIds = known("id", ids, all.stream().map(Case::id).toList(), problems);
    List<String> allTags = all.stream().flatMap(one -> one.tags().stream()).distinct().toList();
    Set<String> wantedTags = known("tag", tags, allTags, problems);
    problems.throwIfAny();
    List<Case> selected =
        all.stream()
            .filter(one -> ids.isEmpty() || wantedIds.contains(fold(one.id())))
            .filter(one -> tags.isEmpty() || !Collections.disjoint(one.tags(), wantedTags))
            .toList();
    if (selected.isEmpty()) {
      throw new InputException("no case matches the selection. Leave out --id or --tag.");
    }
    return selected;
  }

  private static Set<String> known(
      String what, List<String> typed, List<String> names, Problems problems) {
    Set<String> folded = names.stream().map(CaseCatalog::fold).collect(Collectors.toSet());
    for (String word : typed) {
      if (!folded.contains(fold(word))) {
        String hint = Wording.suggest(word, names);
        problems.add("--" + what, "no case has the %s \"%s\". %s".formatted(what, word, hint));
      }
    }
    return typed.stream().map(CaseCatalog::fold).collect(Collectors.toSet());
  }
}
