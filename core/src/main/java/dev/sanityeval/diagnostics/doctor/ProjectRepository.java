package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.diagnostics.doctor.CheckResults.Check;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Queries git about a project folder, with read-only commands. */
final class ProjectRepository {
  /**
   * A value in git's configuration.
   *
   * @param file empty for one that comes from a variable
   */
  record ConfigValue(String key, String value, String file) {
    String describe() {
      String source = file.isEmpty() ? "from a GIT_CONFIG variable" : "in " + file;
      return "git's " + key + " (" + source + ")";
    }

    /** How to remove it, as the start of a sentence. */
    String removal() {
      String unset =
          ShellQuoting.join(List.of("git", "config", "--file", file, "--unset-all", key));
      return file.isEmpty() ? "Remove it from the GIT_CONFIG variables" : "Run `" + unset + "`";
    }
  }

  private final ProcessEnvironment environment;
  private final ProgramProbe probe;
  private final ProgramProbe.Output commonDir;

  ProjectRepository(ProcessEnvironment environment, ProgramProbe probe) throws IOException {
    Map<String, String> variables = new HashMap<>(environment.variables());
    variables.put("LC_ALL", "C");
    this.environment = new ProcessEnvironment(variables, FileOps.real(environment.workingDir()));
    this.probe = probe;
    commonDir = git("rev-parse", "--git-common-dir");
  }

  /** The folder that all its worktrees share; empty outside a repository. */
  Optional<Path> gitFolder() {
    return path(commonDir);
  }

  /** The error, if git could not determine whether this is a repository. */
  Optional<String> error() {
    return commonDir.succeeded() || commonDir.err().contains("not a git repository (or any")
        ? Optional.empty()
        : Optional.of(commonDir.timedOut() ? "git " + probe.timeoutText() : commonDir.excerpt());
  }

  /** The top of this worktree, or else the folder itself. */
  Path top() throws IOException {
    return path(git("rev-parse", "--show-toplevel")).orElse(environment.workingDir());
  }

  List<Path> worktrees() throws IOException {
    return git("worktree", "list", "--porcelain")
        .out()
        .lines()
        .filter(line -> line.startsWith("worktree "))
        .map(line -> FileOps.real(Path.of(line.substring("worktree ".length()))))
        .toList();
  }

  /** The effective values of the matching keys. If git fails, reports the check as not done. */
  List<ConfigValue> settings(String regex, Check check) throws IOException {
    ProgramProbe.Output output = git("config", "--show-origin", "--null", "--get-regexp", regex);
    if (!output.succeeded()) {
      if (output.code() != 1) {
        check.unchecked(
            "git cannot list its configuration.", "Get `git config --list` to work in the folder.");
      }
      return List.of();
    }
    Path top = top();
    Map<String, ConfigValue> last = new LinkedHashMap<>();
    List<String> fields = List.of(output.out().split("\0", -1));
    for (int i = 0; i + 1 < fields.size(); i += 2) {
      String origin = fields.get(i);
      String[] pair = fields.get(i + 1).split("\n", 2);
      String file =
          origin.startsWith("file:")
              ? top.resolve(origin.substring("file:".length())).normalize().toString()
              : "";
      last.put(pair[0], new ConfigValue(pair[0], pair.length == 2 ? pair[1] : "true", file));
    }
    return List.copyOf(last.values());
  }

  private Optional<Path> path(ProgramProbe.Output output) {
    Optional<String> line = output.out().lines().findFirst().filter(_ -> output.succeeded());
    return line.map(environment.workingDir()::resolve).map(FileOps::real);
  }

  private ProgramProbe.Output git(String... args) throws IOException {
    Optional<Path> program = environment.findProgram("git");
    if (program.isEmpty()) {
      return new ProgramProbe.Output(127, "", "there is no git on PATH");
    }
    List<String> command = new ArrayList<>(List.of(args));
    command.addFirst(program.get().toString());
    return probe.run(command, environment, "");
  }
}
