package dev.sanityeval.grading.workspace;

import dev.sanityeval.domain.task.EnvironmentSpec;
import dev.sanityeval.domain.task.GitHistory;
import dev.sanityeval.domain.task.PathPatterns;
import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.environment.toolchain.SourceRules;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.support.io.FileTree;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which paths a solution can write or delete. It decides by the path alone. */
public final class EditablePaths {
  private final TaskContent content;
  private final WorkspaceSpec.Tree rules;
  private final SourceRules sources;
  private final List<String> setupOutputs;
  private final PathPatterns buildOutputs;

  /** What the task gives or grades with, and the agent may not change. */
  private final List<FileTree> fixed;

  public EditablePaths(TaskContent content, WorkspaceSpec.Tree rules, Toolchain toolchain) {
    this.content = content;
    this.rules = rules;
    sources = toolchain.sources();
    setupOutputs =
        new ArrayList<>(
            toolchain.setupFor(content.task()).map(SetupCommand::outputs).orElse(List.of()));
    if (rules.git()) {
      setupOutputs.add(GitHistory.FOLDER);
    }
    buildOutputs =
        content.task().environment() instanceof EnvironmentSpec.WithToolchain spec
                && spec.build() != null
            ? spec.build().outputs()
            : PathPatterns.NONE;
    fixed = List.of(content.tests(), content.hiddenTests(), content.support());
  }

  /** Listed files have the rules of a tree with no patterns. */
  static EditablePaths ofListed(TaskContent content, Toolchain toolchain) {
    return new EditablePaths(content, WorkspaceSpec.Tree.WITHOUT_RULES, toolchain);
  }

  /** The toolchain's lines for the prompt, on how to add files beside the protected ones. */
  String advice() {
    List<Path> protectedFiles = content.protectedFiles().paths().stream().map(Path::of).toList();
    return sources.advice().stream()
        .filter(advice -> protectedFiles.stream().anyMatch(advice::appliesTo))
        .map(advice -> "- " + advice.text() + "\n")
        .collect(Collectors.joining());
  }

  boolean isSetupOutput(String path) {
    return setupOutputs.stream().anyMatch(output -> (path + "/").startsWith(output + "/"));
  }

  /**
   * Whether a file or folder that the task does not have is one that its build makes. Code may be
   * the agent's.
   */
  boolean isBuildOutput(String path) {
    return !buildOutputs.texts().isEmpty()
        && (buildOutputs.matches(path) || buildOutputs.matches(path + "/x"))
        && !isCode(path)
        && !isExpected(path)
        && !isExpectedBelow(path);
  }

  boolean isCode(String path) {
    return sources.isCode(Path.of(path));
  }

  /** Whether the task has patterns of its own for what is editable. */
  boolean hasPatterns() {
    return rules.editable() != null;
  }

  /** Whether the task shows that a solution may need this very file. */
  boolean isExpected(String path) {
    return content.reference().has(path) || rules.names(path);
  }

  boolean isExpectedBelow(String folder) {
    return content.reference().hasBelow(folder) || rules.namesBelow(folder);
  }

  /**
   * Whether a solution may hold a change at this path. That includes a runner's hook which only
   * {@link #omissionOfFile} rules out, since references and stored solutions may have one.
   */
  public boolean takes(String path) {
    return mayChange(path)
        && (content.stubs().has(path)
            || rules.names(path)
            || isAllowedByToolchain(path)
            || omissionByName(path).isEmpty());
  }

  /** Why a new file is never collected. */
  Optional<Omission> omissionOfFile(String path) {
    if (isExpected(path) && takes(path)) {
      return Optional.empty();
    }
    if (content.hiddenTests().has(path)) {
      return Optional.of(Omission.TEST_OR_BUILD_FILE);
    }
    return omissionByName(path)
        .or(() -> mayChange(path) ? Optional.empty() : Optional.of(Omission.NOT_ADDABLE));
  }

  /** Why nothing below a new folder is collected. */
  Optional<Omission> omissionOfFolder(String folder) {
    if (isExpectedBelow(folder)) {
      return Optional.empty();
    }
    boolean closed = PathNames.name(folder).startsWith(".") && !rules.mayChange(folder + "/*");
    return omissionOfName(folder)
        .or(() -> closed ? Optional.of(Omission.NOT_ADDABLE) : Optional.empty());
  }

  private boolean mayChange(String path) {
    boolean fitsLayout =
        content.task().workspace() instanceof WorkspaceSpec.Tree
            ? TreePatch.canName(path) && displacedBy(path).allMatch(rules::mayChange)
            : displacedBy(path).findAny().isEmpty();
    return fitsLayout
        && rules.mayChange(path)
        && fixed.stream().noneMatch(tree -> tree.clashesWith(path))
        && !isSetupOutput(path)
        && setupOutputs.stream().noneMatch(output -> output.startsWith(path + "/"));
  }

  /** The files that would have to go: one where the path needs a folder, or those below it. */
  private Stream<String> displacedBy(String path) {
    return Stream.concat(
        PathNames.folders(path).stream().filter(content.stubs()::has),
        content.stubs().files().subMap(path + "/", path + "0").keySet().stream());
  }

  private boolean isAllowedByToolchain(String path) {
    return foldersWithoutStubs(path).map(Path::of).noneMatch(sources::excludes)
        && !sources.excludes(Path.of(path))
        && (hasPatterns() || isCode(path));
  }

  private Stream<String> foldersWithoutStubs(String path) {
    return PathNames.folders(path).stream().filter(folder -> !content.stubs().hasBelow(folder));
  }

  private Optional<Omission> omissionByName(String file) {
    return Stream.concat(foldersWithoutStubs(file), Stream.of(file))
        .flatMap(path -> omissionOfName(path).stream())
        .findFirst()
        .or(() -> couldPassForFixture(file) ? Optional.of(Omission.HOOK) : Optional.empty());
  }

  private Optional<Omission> omissionOfName(String path) {
    Optional<Omission> known = UnwantedNames.SHIPPED.omissionOf(PathNames.name(path));
    if (known.isPresent() && !(known.get() == Omission.HOOK && describesNewPackage(path))) {
      return known;
    }
    if (sources.isTestOrBuildFile(Path.of(path))) {
      return Optional.of(Omission.TEST_OR_BUILD_FILE);
    }
    return sources.isHook(Path.of(path)) ? Optional.of(Omission.HOOK) : Optional.empty();
  }

  /**
   * Whether a build file lies in a new folder, below an editable one of the same name. A solution
   * gains nothing by it that an edit to that one would not give.
   */
  private boolean describesNewPackage(String path) {
    String folder = PathNames.folder(path);
    String name = PathNames.name(path);
    return !folder.isEmpty()
        && !content.stubs().hasBelow(folder)
        && fixed.stream().noneMatch(tree -> tree.hasBelow(folder))
        && Stream.concat(
                Stream.of(name), PathNames.folders(folder).stream().map(up -> up + "/" + name))
            .anyMatch(above -> content.stubs().has(above) && rules.mayChange(above));
  }

  /**
   * Whether tests could read this data in place of their own. A loader that is asked for {@code x}
   * tries that name before {@code x.js}, and {@code x.json} before {@code x/index.js}. Tests may
   * also read every file in a folder of hidden fixtures.
   */
  private boolean couldPassForFixture(String path) {
    if (isCode(path) || content.reference().has(path)) {
      return false;
    }
    String stem = PathNames.withoutExtension(path);
    // '/' is the character after '.'.
    boolean shadows =
        fixed.stream()
            .flatMap(tree -> tree.files().subMap(path + ".", path + "/").keySet().stream())
            .filter(other -> PathNames.withoutExtension(other).equals(path))
            .anyMatch(other -> isCode(other) || other.endsWith(".json"));
    return shadows
        || (path.endsWith(".json") && holdsOnlyFixedFiles(stem))
        || (!hasPatterns() && isFolderOfHiddenData(PathNames.folder(path)));
  }

  private boolean holdsOnlyFixedFiles(String folder) {
    return fixed.stream().anyMatch(tree -> tree.hasBelow(folder))
        && !content.stubs().hasBelow(folder)
        && !isExpectedBelow(folder);
  }

  private boolean isFolderOfHiddenData(String folder) {
    return holdsOnlyFixedFiles(folder)
        && content.hiddenTests().files().subMap(folder + "/", folder + "0").keySet().stream()
            .anyMatch(hidden -> !isCode(hidden));
  }
}
