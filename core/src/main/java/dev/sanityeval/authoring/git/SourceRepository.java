package dev.sanityeval.authoring.git;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.authoring.project.ProjectDetector;
import dev.sanityeval.authoring.project.ProjectSetup;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.cache.Conda;
import dev.sanityeval.environment.toolchain.InlineTestRule;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The repository that is mined, with all that is read from it and worked out about it. It runs no
 * test.
 */
final class SourceRepository {
  private static final Pattern REVERT = Pattern.compile("(?i)(revert|re-?apply|re-?land)\\b");
  private static final int MAX_FILES_SEARCHED = 20;

  final GitOptions options;
  final GitRepository repository;
  final List<String> mainLine;
  final Checkouts checkouts;
  final Checkouts.Checkout newest;
  final ProjectDetector detector;

  /** How the newest commit might be tested, the likeliest way first. */
  final List<ProjectDetector.Way> ways;

  private final PullRequests requests;
  private final Set<String> fingerprints = new HashSet<>();

  /**
   * @throws InputException if it is no repository, or nothing tells how its tests are run
   */
  SourceRepository(CommandContext context, GitOptions options, Conda conda, TempFolders scratch)
      throws IOException {
    this.options = options;
    repository = GitRepository.open(context, options.repository());
    mainLine = repository.mainLine(options.range());
    requests = new PullRequests(options.pullRequests(), context.environment()::show);
    checkouts = new Checkouts(repository, scratch);
    detector =
        new ProjectDetector(options.project(), context.toolchains(), conda::versions, shown());
    newest = checkouts.of(mainLine.getFirst());
    ways = detector.ways(newest.files());
  }

  String shown() {
    return repository.git.shown();
  }

  ChangeWalker walk() {
    return new ChangeWalker(repository, mainLine, requests);
  }

  /**
   * Checks by little more than its paths that a change could be a task.
   *
   * @param setup that of the newest commit
   */
  void requireCandidate(Change change, ProjectSetup setup, FileRoles roles)
      throws IOException, Skip {
    String base = change.base();
    if (base == null) {
      throw new Skip(SkipReason.NO_PARENT, "it has no parent");
    }
    String id = change.commit().id();
    List<String> paths = repository.changes(base, id);
    List<String> sources = paths.stream().filter(roles::isSource).toList();
    if (paths.stream().noneMatch(roles::isTest)
        && !changesInlineTests(setup.toolchain(), base, id, sources)) {
      throw new Skip(SkipReason.NO_TEST_CHANGE, "it changes no test");
    }
    if (sources.isEmpty()) {
      throw new Skip(SkipReason.NO_SOURCE_CHANGE, "it changes no source file");
    }
    if (REVERT.matcher(change.title()).lookingAt()
        || restoresCode(setup.toolchain(), base, id, sources)) {
      throw new Skip(
          SkipReason.IN_HISTORY, "it restores earlier code, so the history holds the answer");
    }
    if (!fingerprints.add(repository.fingerprint(base, id))) {
      throw new Skip(SkipReason.REPEATED, "a later commit makes the same change");
    }
  }

  /** Whether the longest lines that a change adds were all in those files at some earlier time. */
  private boolean restoresCode(Toolchain toolchain, String base, String id, List<String> sources)
      throws IOException {
    List<String> code =
        sources.stream()
            .filter(path -> toolchain.sources().isCode(Path.of(path)))
            .limit(MAX_FILES_SEARCHED)
            .toList();
    String before =
        checkouts.stored(base, code).files().values().stream()
            .map(FileData::text)
            .collect(joining("\n"));
    List<String> longest =
        checkouts.stored(id, code).files().values().stream()
            .flatMap(file -> file.text().lines().map(String::strip))
            .filter(line -> line.length() >= 12 && line.length() <= 200 && FileOps.isPlain(line))
            .sorted(Comparator.comparingInt(String::length).reversed())
            .filter(line -> !before.contains(line))
            .limit(3)
            .toList();
    for (String line : longest) {
      if (!repository.everHad(base, line, code)) {
        return false;
      }
    }
    return !longest.isEmpty();
  }

  private boolean changesInlineTests(
      Toolchain toolchain, String base, String id, List<String> sources) throws IOException {
    InlineTestRule rule = toolchain.inlineTests();
    List<String> code =
        sources.stream().filter(path -> toolchain.sources().isCode(Path.of(path))).toList();
    if (rule == null || code.isEmpty()) {
      return false;
    }
    FileTree before = checkouts.stored(base, code);
    return checkouts.stored(id, code).files().entrySet().stream()
        .anyMatch(file ->
            !rule.split(before.files().getOrDefault(file.getKey(), FileData.of("")))
                .tests()
                .contains(rule.split(file.getValue()).tests()));
  }
}
