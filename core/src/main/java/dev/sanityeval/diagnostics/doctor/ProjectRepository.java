package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What git says of a project folder. Every question only reads. */
final class ProjectRepository {
  /**
   * A value in git's configuration.
   *
   * @param file empty for one that comes from a variable
   */
  record ConfigValue(String key, String value, String file) {
    String describe() {
      return "git's "
          + key
          + (file.isEmpty() ? " (from a GIT_CONFIG variable)" : " (in " + file + ")");
    }

    /** How to be rid of it, as the start of a sentence. */
    String removal() {
      return file.isEmpty()
          ? "Take it out of the GIT_CONFIG variables"
          : "Run `"
              + ShellQuoting.join(List.of("git", "config", "--file", file, "--unset-all", key))
              + "`";
    }
  }

  private final ProcessEnvironment environment;
  private final ProgramProbe probe;
  private final ProgramProbe.Answer common;

  ProjectRepository(ProcessEnvironment environment, ProgramProbe probe) throws IOException {
    Map<String, String> variables = new HashMap<>(environment.variables());
    variables.put("LC_ALL", "C");
    this.environment = new ProcessEnvironment(variables, FileOps.real(environment.workingDir()));
    this.probe = probe;
    common = ask("rev-parse", "--git-common-dir");
  }

  /** The folder that all its worktrees share; empty outside a repository. */
  Optional<Path> gitFolder() {
    return path(common);
  }

  /** Why git could not say whether this is a repository. */
  Optional<String> refusal() {
    return common.succeeded() || common.err().contains("not a git repository (or any")
        ? Optional.empty()
        : Optional.of(common.timedOut() ? "git " + probe.silence() : common.excerpt());
  }

  /** The top of this worktree, or else the folder itself. */
  Path top() throws IOException {
    return path(ask("rev-parse", "--show-toplevel")).orElse(environment.workingDir());
  }

  List<Path> worktrees() throws IOException {
    return ask("worktree", "list", "--porcelain")
        .out()
        .lines()
        .filter(line -> line.startsWith("worktree "))
        .map(line -> FileOps.real(Path.of(line.substring("worktree ".length()))))
        .toList();
  }

  /** The values in force of the keys that match; empty if git cannot say. */
  Optional<List<ConfigValue>> settings(String regex) throws IOException {
    ProgramProbe.Answer answer = ask("config", "--show-origin", "--null", "--get-regexp", regex);
    if (!answer.succeeded()) {
      return answer.code() == 1 ? Optional.of(List.of()) : Optional.empty();
    }
    Path top = top();
    Map<String, ConfigValue> last = new LinkedHashMap<>();
    List<String> fields = List.of(answer.out().split("\0", -1));
    for (int i = 0; i + 1 < fields.size(); i += 2) {
      String origin = fields.get(i);
      String[] pair = fields.get(i + 1).split("\n", 2);
      String file =
          origin.startsWith("file:")
              ? top.resolve(origin.substring("file:".length())).normalize().toString()
              : "";
      last.put(pair[0], new ConfigValue(pair[0], pair.length == 2 ? pair[1] : "true", file));
    }
    return Optional.of(List.copyOf(last.values()));
  }

  private Optional<Path> path(ProgramProbe.Answer answer) {
    return answer
        .out()
        .lines()
        .findFirst()
        .filter(_ -> answer.succeeded())
        .map(environment.workingDir()::resolve)
        .map(FileOps::real);
  }

  private ProgramProbe.Answer ask(String... args) throws IOException {
    Optional<Path> git = environment.findProgram("git");
    return git.isEmpty()
        ? new ProgramProbe.Answer(127, "", "there is no git on PATH")
        : probe.run(
            Stream.concat(Stream.of(git.get().toString()), Stream.of(args)).toList(),
            environment,
            "");
  }
}
