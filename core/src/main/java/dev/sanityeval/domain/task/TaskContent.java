package dev.sanityeval.domain.task;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A task's files as they were at one moment, each under its name in a workspace.
 *
 * <p>Of a whole tree, {@code tests} are the protected files and {@code stubs} all the others, and
 * each solution is a stored {@link TreePatch}.
 *
 * @param support with README.md
 * @param statement README.md, for a tree, which does not hold it
 * @param reference what {@code solution/} lays over the stubs; empty when the task has none
 * @param wrong what each folder or patch in {@code wrong/} lays over the stubs
 * @param hash of task.toml, README.md, the listed files, {@code solution/} and {@code wrong/}
 */
public record TaskContent(
    Task task,
    FileTree stubs,
    FileTree tests,
    FileTree hiddenTests,
    FileTree support,
    FileTree reference,
    SortedMap<String, FileTree> wrong,
    String hash,
    @Nullable FileData statement) {

  public static final int MAX_TREE_FILES = 50_000;
  public static final long MAX_TREE_BYTES = 256L << 20;
  static final String README = "README.md";
  static final String SOLUTION = "solution/";
  static final String WRONG = "wrong/";
  private static final long MAX_BYTES = 64L << 20;

  public TaskContent(
      Task task,
      FileTree stubs,
      FileTree tests,
      FileTree hiddenTests,
      FileTree support,
      FileTree reference,
      SortedMap<String, FileTree> wrong,
      String hash) {
    this(task, stubs, tests, hiddenTests, support, reference, wrong, hash, null);
  }

  /**
   * @throws InputException if the task cannot be read whole
   */
  public static TaskContent load(Task task) {
    try {
      TreeRules tree = task.files().tree();
      return tree == null ? new Loader(task).load() : new TreeLoader(task, tree).load();
    } catch (IOException e) {
      throw new InputException(task.id() + ": " + Wording.describe(e));
    }
  }

  /** The files that its hash covers, under their names in the task's folder. */
  public static FileTree sources(Task task) throws IOException {
    TreeRules tree = task.files().tree();
    if (tree != null) {
      return new TreeLoader(task, tree).sources();
    }
    Loader loader = new Loader(task);
    var _ = loader.load();
    return FileTree.of(loader.all);
  }

  /** The name in a workspace of a path that task.toml lists. */
  public static String workspaceName(String listed) {
    return listed.replaceFirst("(?<=[^/])\\.txt$", "");
  }

  /** The statement of the task. */
  public String readme() {
    FileData readme = statement != null ? statement : requireNonNull(visible().files().get(README));
    return TextFiles.decode(readme.bytes(), task.id() + "/" + README).replace("\r\n", "\n");
  }

  /** The files that an agent gets and must leave as they are. */
  public FileTree protectedFiles() {
    return tests.with(support);
  }

  /** A new workspace. */
  public FileTree visible() {
    return protectedFiles().with(stubs);
  }

  public TaskContent withHiddenTests(FileTree other) {
    return new TaskContent(task, stubs, tests, other, support, reference, wrong, hash, statement);
  }

  /** What the image of a task with a reward is built from. */
  public FileTree environment() {
    Map<String, FileData> files = new HashMap<>();
    support
        .files()
        .forEach((path, data) -> {
          if (path.startsWith(RewardSpec.ENVIRONMENT)) {
            files.put(path.substring(RewardSpec.ENVIRONMENT.length()), data);
          }
        });
    return FileTree.of(files);
  }

  /**
   * @throws InputException unless the task is worked in a folder
   */
  public void requireWorkspace() {
    if (task.reward() != null) {
      throw new InputException(
          task.id()
              + ": is worked in its own container, and has no workspace or public tests. Run it with `sanity eval`.");
    }
  }

  public boolean hasReference() {
    return !reference.paths().isEmpty();
  }

  /** Present if the workspace is a whole tree. */
  public Optional<TreeRules> tree() {
    return Optional.ofNullable(task.files().tree());
  }

  /** What would be collected from an agent that left the reference, or a wrong solution. */
  public FileTree solutionOf(FileTree overStubs) {
    return tree().isPresent() ? overStubs : stubs.with(overStubs);
  }

  /** What would be collected from an agent that did nothing. */
  public FileTree untouched() {
    return solutionOf(FileTree.EMPTY);
  }

  /**
   * The files that a solution stands for.
   *
   * @param besideHiddenTests whether to leave out what those supersede
   */
  public FileTree filesOf(FileTree solution, boolean besideHiddenTests) {
    if (tree().isEmpty()) {
      return solution;
    }
    FileTree files = TreePatch.read(solution, SOLUTION).applyTo(stubs);
    return besideHiddenTests ? files.without(outdated()::contains) : files;
  }

  /** The public and the hidden tests, as they are graded. */
  public FileTree allTests() {
    return tests.without(outdated()::contains).with(hiddenTests);
  }

  /** The files of a tree that the hidden tests replace or supersede. */
  public Set<String> outdated() {
    return tree().stream()
        .flatMap(rules ->
            Stream.concat(stubs.paths().stream(), tests.paths().stream())
                .filter(path -> hiddenTests.clashesWith(path) || rules.outdated().matches(path)))
        .collect(Collectors.toSet());
  }

  static FileData readmeOf(Task task) {
    return FileData.of("# " + task.name() + "\n\n" + task.description().strip() + "\n");
  }

  private static final class Loader {
    private final Task task;
    private final Map<String, FileData> all = new HashMap<>();
    private long bytes;

    Loader(Task task) {
      this.task = task;
    }

    TaskContent load() throws IOException {
      read("task.toml");
      FileTree stubs = listed(task.files().stub());
      FileTree tests = listed(task.files().test());
      boolean rewarded = task.reward() != null;
      FileTree hidden =
          rewarded ? below(RewardSpec.TESTS, stubs) : listed(task.files().hiddenTest());
      Map<String, FileData> environment = new HashMap<>();
      if (rewarded) {
        below(RewardSpec.ENVIRONMENT, stubs)
            .files()
            .forEach((path, data) -> environment.put(RewardSpec.ENVIRONMENT + path, data));
      }
      FileTree support = listed(task.files().support()).with(FileTree.of(environment));
      if (!stubs.with(tests).with(support).has(README)) {
        FileData readme =
            Files.exists(task.folder().resolve(README)) ? read(README) : readmeOf(task);
        support = support.with(FileTree.of(Map.of(README, readme)));
      }
      FileTree reference = below(SOLUTION, stubs);
      SortedMap<String, FileTree> wrong = new TreeMap<>();
      for (Path folder : FileOps.children(task.folder().resolve(WRONG))) {
        if (Files.isDirectory(folder)) {
          wrong.put(FileOps.name(folder), below(WRONG + FileOps.name(folder) + "/", stubs));
        } else {
          FileData file = read(WRONG + FileOps.name(folder));
          WrongSolutionPatch.nameOf(folder)
              .ifPresent(name -> wrong.put(name, patched(name, file, stubs)));
        }
      }
      for (String path : reference.paths()) {
        if (!rewarded && tests.with(hidden).with(support).clashesWith(path)) {
          throw new InputException(
              "%s: solution/%s replaces a file that no agent may change. List it under files.stub."
                  .formatted(task.id(), path));
        }
      }
      return new TaskContent(
          task, stubs, tests, hidden, support, reference, wrong, FileTree.of(all).hash());
    }

    private FileTree listed(List<String> paths) throws IOException {
      Map<String, FileData> files = new HashMap<>();
      for (String path : paths) {
        files.put(workspaceName(path), read(path));
      }
      return FileTree.of(files);
    }

    private FileTree below(String folder, FileTree stubs) throws IOException {
      Map<String, FileData> files = new HashMap<>();
      Path root = task.folder().resolve(folder);
      if (Files.isDirectory(root)) {
        for (String path : FileOps.leaves(root.toRealPath()).keySet()) {
          files.put(nameOver(stubs, path), read(folder + path));
        }
      }
      return FileTree.of(files);
    }

    /** The hash covers the folder that the patch stands for, in place of the patch. */
    private FileTree patched(String name, FileData patch, FileTree stubs) {
      all.remove(WRONG + name + WrongSolutionPatch.SUFFIX);
      Map<String, FileData> files = new HashMap<>();
      WrongSolutionPatch.apply(task, name, patch, all)
          .files()
          .forEach((path, data) -> {
            all.put(WRONG + name + "/" + path, data);
            files.put(nameOver(stubs, path), data);
          });
      return FileTree.of(files);
    }

    private String nameOver(FileTree stubs, String path) {
      return stubs.has(path) || task.reward() != null ? path : workspaceName(path);
    }

    private FileData read(String path) throws IOException {
      Path file = task.folder().resolve(path);
      if (!Files.isRegularFile(file) || !file.toRealPath().startsWith(task.folder().toRealPath())) {
        throw new InputException(
            "%s: %s is not a regular file in the task's folder. Replace it with one."
                .formatted(task.id(), path));
      }
      bytes += Files.size(file);
      if (bytes > MAX_BYTES) {
        throw new InputException(task.id() + ": its files are larger than the limit of 64 MiB.");
      }
      FileData data = FileData.read(file);
      all.put(path, data);
      return data;
    }
  }
}
