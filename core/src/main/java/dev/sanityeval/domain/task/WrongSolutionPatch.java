package dev.sanityeval.domain.task;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.task.UnifiedDiff.FileChange;
import dev.sanityeval.domain.task.UnifiedDiff.Hunk;
import dev.sanityeval.domain.task.UnifiedDiff.Move;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Applies {@code wrong/NAME.patch} to {@code solution/}. The result stands for the folder {@code
 * wrong/NAME/}, in the task's hash too, so the hash is the same whichever way it is stored.
 */
final class WrongSolutionPatch {
  static final String SUFFIX = ".patch";
  private static final String REMAKE =
      " Make the patch again from solution/ as it is, or delete it.";
  private static final Pattern ROOT = Pattern.compile("(?:|.*?/)(?:solution|wrong/[^/]+)/");

  private final FileTree reference;
  private final UnifiedDiff diff;
  private final List<FileChange> changes;

  private WrongSolutionPatch(FileTree reference, UnifiedDiff diff) {
    this.reference = reference;
    this.diff = diff;
    changes = diff.parse();
  }

  /** The wrong solution's name, if this entry of {@code wrong/} is named as a patch. */
  static Optional<String> nameOf(Path file) {
    return Optional.of(FileOps.name(file))
        .filter(name -> name.endsWith(SUFFIX) && !name.startsWith("."))
        .map(name -> name.substring(0, name.length() - SUFFIX.length()));
  }

  /**
   * The files that the folder would hold.
   *
   * @param sources the task's files, under their names in its folder
   * @throws InputException if the patch is malformed, does not apply or has a folder beside it
   */
  static FileTree apply(Task task, String name, FileData patch, Map<String, FileData> sources) {
    String folder = TaskContent.WRONG + name;
    if (Files.isDirectory(task.folder().resolve(folder))) {
      throw new InputException(
          "%s: %s%s has the same name as the folder %2$s/. Delete or rename one of them."
              .formatted(task.id(), folder, SUFFIX));
    }
    Map<String, FileData> reference = new HashMap<>();
    sources.forEach((path, data) -> {
      if (path.startsWith(TaskContent.SOLUTION)) {
        reference.put(path.substring(TaskContent.SOLUTION.length()), data);
      }
    });
    UnifiedDiff diff = new UnifiedDiff(task.id() + ": " + folder + SUFFIX, patch.bytes());
    return new WrongSolutionPatch(FileTree.of(reference), diff).result();
  }

  private FileTree result() {
    Set<String> replaced = new HashSet<>();
    for (FileChange change : changes) {
      String from = change.from();
      if (from != null && change.move() != Move.COPY && !replaced.add(pathOf(from, change))) {
        throw diff.error(change.line(), "changes a file for the second time." + REMAKE);
      }
    }
    FileTree result = reference.without(replaced::contains);
    for (FileChange change : changes) {
      FileData old = oldFile(change);
      byte[] bytes = patched(old, change);
      String to = change.to();
      if (to == null) {
        if (bytes.length > 0) {
          throw diff.error(change.line(), "deletes a file that has more lines." + REMAKE);
        }
        continue;
      }
      String path =
          pathOf(change.move() == Move.NONE ? requireNonNullElse(change.from(), to) : to, change);
      if (result.clashesWith(path)) {
        throw diff.error(change.line(), "adds " + path + ", where a file is already." + REMAKE);
      }
      boolean executable = requireNonNullElse(change.executable(), old.executable());
      result = result.with(FileTree.of(Map.of(path, new FileData(bytes, executable))));
    }
    return result;
  }

  private FileData oldFile(FileChange change) {
    String from = change.from();
    if (from == null) {
      return FileData.of("");
    }
    String path = pathOf(from, change);
    FileData old = reference.files().get(path);
    if (old == null || old.isLink()) {
      throw diff.error(
          change.line(), "changes " + path + ", which is not a file in solution/." + REMAKE);
    }
    return old;
  }

  /** A name in the patch, as a path below {@code solution/}. */
  private String pathOf(String name, FileChange change) {
    String path = name.substring(rootOf(name).orElseGet(() -> copyRoot(name)).length());
    boolean outside =
        rootOf(name).isEmpty() && path.equals(name) && changes.stream().anyMatch(this::hasRoot);
    if (outside
        || !FileOps.isPlain(path)
        || Stream.of(path.split("/", -1)).anyMatch(part -> part.matches("\\.{0,2}|\\.git"))) {
      throw diff.error(
          change.line(),
          Wording.printable(name)
              + " is outside solution/. A patch can only name files below that folder.");
    }
    return path;
  }

  /** What leads up to the files, if the name tells: nothing, solution/ or wrong/NAME/. */
  private Optional<String> rootOf(String name) {
    Matcher root = ROOT.matcher(name);
    if (reference.has(name)) {
      return Optional.of("");
    }
    if (!root.lookingAt()) {
      return Optional.empty();
    }
    return Optional.of(reference.hasBelow(name.substring(0, root.end() - 1)) ? "" : root.group());
  }

  /** Git names a new file after the edited copy of solution/, whose name other files show. */
  private String copyRoot(String name) {
    for (FileChange change : changes) {
      String from = change.from();
      String to = change.to();
      if (from != null && to != null && change.move() == Move.NONE) {
        String path = from.substring(rootOf(from).orElse("").length());
        String root = to.substring(0, Math.max(0, to.length() - path.length()));
        if (to.endsWith("/" + path) && name.startsWith(root)) {
          return root;
        }
      }
    }
    return "";
  }

  private boolean hasRoot(FileChange change) {
    return !Optional.ofNullable(change.from()).flatMap(this::rootOf).orElse("").isEmpty();
  }

  private byte[] patched(FileData old, FileChange change) {
    String text = new String(old.bytes(), ISO_8859_1);
    List<String> lines = text.isEmpty() ? List.of() : List.of(text.split("(?<=\n)"));
    boolean toCrlf = diff.savedWithCrlf() && text.contains("\r\n");
    StringBuilder result = new StringBuilder();
    int done = 0;
    int offset = 0;
    for (Hunk hunk : change.hunks()) {
      int start = find(hunk, lines, done, hunk.index() + offset);
      offset = start - hunk.index();
      lines.subList(done, start).forEach(result::append);
      done = start;
      for (String line : hunk.lines()) {
        switch (line.charAt(0)) {
          case '+' -> result.append((toCrlf ? line.replace("\n", "\r\n") : line).substring(1));
          case '-' -> done++;
          default -> result.append(lines.get(done++));
        }
      }
    }
    lines.subList(done, lines.size()).forEach(result::append);
    return result.toString().getBytes(ISO_8859_1);
  }

  /** The match nearest to the stated line, so that the reference may change elsewhere. */
  private int find(Hunk hunk, List<String> lines, int first, int stated) {
    List<String> wanted =
        hunk.lines().stream()
            .filter(line -> !line.startsWith("+"))
            .map(line -> line.substring(1).replace("\r\n", "\n"))
            .toList();
    List<String> actual = lines.stream().map(line -> line.replace("\r\n", "\n")).toList();
    return IntStream.rangeClosed(first, actual.size() - wanted.size())
        .filter(start -> !wanted.isEmpty() || start == stated)
        .filter(start -> actual.subList(start, start + wanted.size()).equals(wanted))
        .boxed()
        .min(Comparator.comparingInt(start -> Math.abs(start - stated)))
        .orElseThrow(() ->
            diff.error(hunk.line(), "the hunk does not match the file in solution/." + REMAKE));
  }
}
