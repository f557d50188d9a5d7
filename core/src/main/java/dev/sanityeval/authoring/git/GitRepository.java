package dev.sanityeval.authoring.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Futures;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.Processes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The history of a repository, or of one folder in it. Only git's plumbing is called, which writes
 * nothing, fetches nothing and runs no hook, filter or other program that the repository names.
 */
final class GitRepository {
  private static final String LINK = "120000";
  private static final String EXECUTABLE = "100755";

  /**
   * @param message without a final newline
   */
  record Commit(String id, List<String> parents, String message) {
    String shortId() {
      return id.substring(0, 8);
    }

    String subject() {
      return Wording.oneLine(message.lines().findFirst().orElse(""));
    }
  }

  private record Blob(String mode, String id, long size) {}

  private record Output(int code, ByteBuffer out, String err) {
    String text() {
      return UTF_8.decode(out.duplicate()).toString();
    }

    /** The output of a command with {@code -z}. */
    List<String> records() {
      return Stream.of(text().split("\0")).filter(line -> !line.isEmpty()).toList();
    }
  }

  private final Processes processes;
  private final List<String> git;
  private final Map<String, String> variables;
  final String shown;

  private GitRepository(CommandContext context, Path program, Path folder) {
    ProcessEnvironment environment = context.environment();
    processes = context.processes();
    git = List.of(program.toString(), "-C", folder.toString(), "-c", "core.fsmonitor=false");
    shown = environment.show(folder);
    // The user's own settings say which repositories git trusts.
    variables = environment.matching(Set.of("HOME", "XDG_CONFIG_HOME")::contains);
    variables.put("GIT_ALLOW_PROTOCOL", "");
    variables.put("GIT_NO_LAZY_FETCH", "1");
    variables.put("GIT_NO_REPLACE_OBJECTS", "1");
  }

  /**
   * @throws InputException unless the folder is in a repository that has its whole history
   */
  static GitRepository open(CommandContext context, Path folder) throws IOException {
    String shown = context.environment().show(folder);
    if (!Files.isDirectory(folder)) {
      throw new InputException(
          shown + ": is not a folder. Clone the repository, and name the clone's folder.");
    }
    Optional<Path> program = context.environment().findProgram("git");
    if (program.isEmpty()) {
      throw new EnvironmentException(FailureKind.GIT_MISSING, "git is not on PATH. Install it.");
    }
    GitRepository repository = new GitRepository(context, program.get(), folder);
    Output shallow = repository.run("", "rev-parse --is-shallow-repository");
    if (shallow.code() != 0) {
      throw shallow.err().contains("not a git repository")
          ? new InputException(shown + ": is not a git repository. Name the folder of a clone.")
          : repository.unreadable(shallow);
    }
    if (shallow.text().strip().equals("true")) {
      throw new InputException(
          shown, "is a shallow clone, which lacks its history. Run `git fetch --unshallow` there.");
    }
    return repository;
  }

  /** The ids of a range's commits, newest first. There is at least one. */
  List<String> commits(String range) throws IOException {
    Output output = run("", "rev-list --end-of-options", range, "--");
    if (output.code() != 0) {
      throw new InputException(
          range.equals("HEAD")
              ? shown + ": has no commit at HEAD. Commit something, or name a branch with --range."
              : "--range: %s has no \"%s\". Give a branch, a tag or a range such as v1.0..main."
                  .formatted(shown, range));
    }
    if (!read("rev-parse --show-prefix").text().isBlank()) {
      output = read("rev-list --full-history --end-of-options", range, "--", ".");
    }
    if (output.text().isEmpty()) {
      throw new InputException(
          shown,
          "has no commit in " + range + ". Name a folder that git tracks, or another --range.");
    }
    return output.text().lines().toList();
  }

  Commit commit(String id) throws IOException {
    Output output = read("rev-list -1 --encoding=UTF-8", "--format=parents %P%n%B", id, "--");
    String[] lines = output.text().split("\n", 3);
    List<String> parents = Stream.of(lines[1].split(" ")).skip(1).toList();
    return new Commit(id, parents, lines[2].replace("\r\n", "\n").strip());
  }

  /** The paths that differ between two commits. A renamed file is there under both names. */
  List<String> changes(String parent, String commit) throws IOException {
    String diff = "diff-tree -r -z --name-only --no-renames --relative --ignore-submodules=all";
    return read(diff, parent, commit, "--").records();
  }

  Set<String> paths(String commit) throws IOException {
    return blobs(commit).keySet();
  }

  /**
   * The wanted files of a commit, as they are stored. Submodules are left out.
   *
   * @throws InputException if a task could not hold them
   */
  FileTree files(String commit, Predicate<String> wanted) throws IOException {
    Map<String, Blob> blobs = blobs(commit);
    blobs.keySet().removeIf(wanted.negate());
    if (blobs.size() > TaskContent.MAX_TREE_FILES
        || blobs.values().stream().mapToLong(Blob::size).sum() > TaskContent.MAX_TREE_BYTES) {
      throw new InputException(
          "its tree is over the limit of 50,000 files or 256 MiB. Name one folder of the repository.");
    }
    String ids = blobs.values().stream().map(blob -> blob.id() + "\n").collect(joining());
    ByteBuffer contents = checked(run(ids, "cat-file --batch=")).out();
    Map<String, FileData> files = new HashMap<>();
    blobs.forEach((path, blob) -> {
      // Each blob is between its header, which is an empty line here, and a newline.
      byte[] bytes = new byte[(int) blob.size()];
      contents.get();
      contents.get(bytes).get();
      files.put(path, file(path, blob.mode(), bytes));
    });
    return FileTree.of(files);
  }

  private static FileData file(String path, String mode, byte[] bytes) {
    if (!FileOps.isPlain(path)) {
      throw new InputException(
          "the name " + Wording.shorten(Wording.oneLine(path), 100) + " is not plain text");
    }
    if (!SourceFolder.inside(path).toString().equals(path)) {
      throw new InputException("the path " + path + " has a . or a .. in it");
    }
    if (!mode.equals(LINK)) {
      return new FileData(bytes, mode.equals(EXECUTABLE));
    }
    String target = new String(bytes, UTF_8);
    if (!FileData.staysInside(path, target)) {
      throw new InputException(
          "%s is a link to %s, which may lie outside the workspace"
              .formatted(path, Wording.shorten(Wording.oneLine(target), 100)));
    }
    return FileData.link(target);
  }

  private Map<String, Blob> blobs(String commit) throws IOException {
    Map<String, Blob> blobs = new TreeMap<>();
    for (String line : read("ls-tree -r -z -l", commit).records()) {
      int tab = line.indexOf('\t');
      String[] facts = line.substring(0, tab).split(" +", 4);
      if (facts[1].equals("blob")) {
        if (!facts[3].matches("\\d+")) {
          throw incomplete();
        }
        blobs.put(line.substring(tab + 1), new Blob(facts[0], facts[2], Long.parseLong(facts[3])));
      }
    }
    return blobs;
  }

  private Output read(String command, String... arguments) throws IOException {
    return checked(run("", command, arguments));
  }

  private Output checked(Output output) {
    if (output.code() != 0) {
      throw output.err().contains("promisor") ? incomplete() : unreadable(output);
    }
    return output;
  }

  private InputException incomplete() {
    return new InputException(
        shown, "lacks files of its history, as a partial clone does. Clone it without --filter.");
  }

  private InputException unreadable(Output output) {
    return new InputException(
        shown + ": git cannot read it: " + Wording.shorten(Wording.oneLine(output.err()), 500));
  }

  /** Runs git. The command is split at spaces, and the arguments are passed as they are. */
  private Output run(String input, String command, String... arguments) throws IOException {
    List<String> words = new ArrayList<>(git);
    Collections.addAll(words, command.split(" "));
    Collections.addAll(words, arguments);
    Process process = processes.start(words, variables);
    try (InputStream out = process.getInputStream()) {
      OutputStream in = process.getOutputStream();
      Future<Boolean> _ =
          Pipes.inBackground(
              "git-input",
              () -> {
                Pipes.copyAndClose(new ByteArrayInputStream(input.getBytes(UTF_8)), in, in);
                return true;
              });
      Future<String> err = Pipes.text(process.getErrorStream());
      ByteBuffer printed = ByteBuffer.wrap(out.readAllBytes());
      return new Output(process.waitFor(), printed, Futures.await(err));
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    } finally {
      Processes.kill(process);
      processes.checkCancelled();
    }
  }
}
