package dev.sanityeval.grading.workspace;

import dev.sanityeval.domain.task.PathPatterns;
import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.environment.toolchain.SourceRules;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.support.io.FileData;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which paths of a tree a solution can write or delete. */
public final class EditablePaths {
  private final TaskContent content;
  private final WorkspaceSpec.Tree rules;
  private final SourceRules sources;
  private final List<String> setupOutputs;
  private final PathPatterns gitignored;

  public EditablePaths(TaskContent content, WorkspaceSpec.Tree rules, Toolchain toolchain) {
    this.content = content;
    this.rules = rules;
    sources = toolchain.sources();
    FileData gitignore = content.visible().files().getOrDefault(".gitignore", FileData.of(""));
    gitignored = PathPatterns.ofGitignore(gitignore.text());
    setupOutputs = toolchain.setupFor(content.task()).map(SetupCommand::outputs).orElse(List.of());
  }

  boolean isSetupOutput(String path) {
    return setupOutputs.contains(path);
  }

  /** Whether anything below a folder could be taken. */
  boolean enters(String folder) {
    return content.stubs().hasBelow(folder)
        || content.tests().hasBelow(folder)
        || !sources.excludes(Path.of(folder))
        || rules.namesBelow(folder);
  }

  public boolean takes(String path) {
    if (!rules.mayChange(path)
        || !TreePatch.canName(path)
        || content.tests().clashesWith(path)
        || content.hiddenTests().clashesWith(path)
        || !displacedBy(path).allMatch(rules::mayChange)
        || setupOutputs.stream()
            .anyMatch(
                output -> Path.of(output).startsWith(path) || Path.of(path).startsWith(output))) {
      return false;
    }
    if (content.stubs().has(path) || rules.names(path)) {
      return true;
    }
    if (gitignored.matches(path)) {
      return false;
    }
    Path file = Path.of(path);
    for (Path up = file.getParent(); up != null; up = up.getParent()) {
      if (sources.excludes(up) && !content.stubs().hasBelow(up.toString())) {
        return false;
      }
    }
    return rules.editable() == null ? sources.isSource(file) : !sources.excludes(file);
  }

  /** The files that would have to go: one where the path needs a folder, or those below it. */
  private Stream<String> displacedBy(String path) {
    Stream<String> above =
        IntStream.range(0, path.length())
            .filter(i -> path.charAt(i) == '/')
            .mapToObj(i -> path.substring(0, i))
            .filter(content.stubs()::has);
    return Stream.concat(
        above, content.stubs().files().subMap(path + "/", path + "0").keySet().stream());
  }
}
