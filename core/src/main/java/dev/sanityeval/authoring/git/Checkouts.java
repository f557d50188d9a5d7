package dev.sanityeval.authoring.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the files of commits with the bytes that a clone has: line endings, submodules and LFS. */
final class Checkouts {
  private static final String LINK = "120000";
  private static final String EXECUTABLE = "100755";
  private static final String SUBMODULE = "160000";
  private static final int MAX_POINTER_BYTES = 1024;
  private static final Pattern CONVERTS =
      Pattern.compile("\\b(crlf|ident|working-tree-encoding)\\b");
  private static final Pattern LFS_POINTER =
      Pattern.compile("version \\S+git-lfs\\S+\\noid sha256:((..)(..)[0-9a-f]{60})\\n");

  /**
   * @param unlikeGit the paths whose content here is not what git has for them
   * @param missing what a clone would have, and these files lack
   */
  record Checkout(FileTree files, Set<String> unlikeGit, List<String> missing) {}

  private record Entry(String mode, String id, long size) {}

  private final GitRepository repository;
  private final TempFolders scratch;

  /** Commits share nearly all their files, so each is read once. */
  private final Map<Entry, FileData> known = new ConcurrentHashMap<>();

  Checkouts(GitRepository repository, TempFolders scratch) {
    this.repository = repository;
    this.scratch = scratch;
  }

  /**
   * @throws InputException if a task could not hold the files
   */
  Checkout of(String commit) throws IOException {
    return read(repository, commit);
  }

  /** Some files as git stores them. */
  FileTree stored(String commit, List<String> paths) throws IOException {
    Map<String, Entry> entries = entries(repository, commit);
    entries.keySet().retainAll(Set.copyOf(paths));
    entries.values().removeIf(entry -> entry.mode().equals(SUBMODULE));
    return FileTree.of(blobs(repository, entries));
  }

  private Checkout read(GitRepository from, String commit) throws IOException {
    Map<String, Entry> entries = entries(from, commit);
    Set<String> unlikeGit = new TreeSet<>();
    List<String> missing = new ArrayList<>();
    for (String path : entries.keySet().stream().filter(path -> !FileOps.isPlain(path)).toList()) {
      entries.remove(path);
      missing.add(Json.compact(Wording.shorten(path, 100)) + ", whose name is not plain text");
      // Git cannot be told a name that is not UTF-8.
      if (!path.contains("\uFFFD")) {
        unlikeGit.add(path);
      }
    }
    Map<String, Entry> submodules = new TreeMap<>(entries);
    submodules.values().removeIf(entry -> !entry.mode().equals(SUBMODULE));
    entries.keySet().removeAll(submodules.keySet());
    Map<String, FileData> files = blobs(from, entries);
    convert(from, commit, files);

    long room = TaskContent.MAX_TREE_BYTES - entries.values().stream().mapToLong(Entry::size).sum();
    for (String path : entries.keySet()) {
      FileData file = requireNonNull(files.get(path));
      if (file.isLink() && !FileData.staysInside(path, file.text())) {
        files.remove(path);
        unlikeGit.add(path);
        missing.add("the link %s, which leads out of the project".formatted(path));
      } else if (file.bytes().length <= MAX_POINTER_BYTES
          && LFS_POINTER.matcher(file.text()).lookingAt()) {
        Optional<Path> content = largeFile(from, file.text());
        if (content.isPresent() && Files.size(content.get()) > room / 2) {
          missing.add("the LFS content of %s, which is too large".formatted(path));
        } else if (content.isPresent()) {
          room -= Files.size(content.get());
          files.put(path, file.with(Files.readAllBytes(content.get())));
          unlikeGit.add(path);
        } else {
          missing.add("the LFS content of %s (run `git lfs fetch --all`)".formatted(path));
        }
      }
    }
    for (var submodule : submodules.entrySet()) {
      String path = submodule.getKey();
      Optional<GitRepository> clone = from.submodule(path);
      if (clone.isPresent() && clone.get().has(submodule.getValue().id())) {
        Checkout inner = read(clone.get(), submodule.getValue().id());
        files.putAll(inner.files().movedInto(path).files());
        inner.missing().forEach(what -> missing.add(what + " in " + path));
      } else {
        unlikeGit.add(path);
        missing.add(
            "the submodule %s (run `git submodule update --init --recursive`)".formatted(path));
      }
    }
    checkSize(files.size(), files.values().stream().mapToLong(file -> file.bytes().length).sum());
    return new Checkout(FileTree.of(files), unlikeGit, missing);
  }

  private static Optional<Path> largeFile(GitRepository from, String pointer) throws IOException {
    Matcher id = LFS_POINTER.matcher(pointer);
    if (!id.lookingAt()) {
      return Optional.empty();
    }
    Path store =
        from.git
            .folder()
            .resolve(from.git.line("rev-parse --git-common-dir"))
            .resolve("lfs/objects");
    Path file = store.resolve(id.group(2)).resolve(id.group(3)).resolve(id.group(1));
    return Optional.of(file)
        .filter(
            path -> path.normalize().startsWith(store.normalize()) && Files.isRegularFile(path));
  }

  /** Has git itself write the files that .gitattributes has it convert. */
  private void convert(GitRepository from, String commit, Map<String, FileData> files)
      throws IOException {
    boolean converts =
        !from.prefix.isEmpty()
            || files.entrySet().stream()
                .anyMatch(file ->
                    file.getKey().endsWith(".gitattributes")
                        && CONVERTS.matcher(file.getValue().text()).find());
    if (!converts) {
      return;
    }
    try (ScratchRepository work = new ScratchRepository(from, scratch)) {
      work.git.read("read-tree", commit);
      String all =
          files.keySet().stream().map(path -> from.prefix + path + "\0").collect(joining());
      List<String> answers =
          work.git
              .feed(all, "check-attr --cached -z --stdin eol crlf ident working-tree-encoding")
              .records();
      Set<String> converted = new TreeSet<>();
      for (int i = 0; i + 2 < answers.size(); i += 3) {
        if (!answers.get(i + 2).matches("unspecified|unset|lf")) {
          converted.add(answers.get(i));
        }
      }
      work.git.feed(
          converted.stream().map(path -> path + "\0").collect(joining()),
          "checkout-index -z --stdin");
      for (String path : converted) {
        if (Files.isRegularFile(work.path(path), NOFOLLOW_LINKS)) {
          byte[] bytes = Files.readAllBytes(work.path(path));
          files.computeIfPresent(
              path.substring(from.prefix.length()), (_, file) -> file.with(bytes));
        }
      }
    }
  }

  private Map<String, FileData> blobs(GitRepository from, Map<String, Entry> entries)
      throws IOException {
    checkSize(entries.size(), entries.values().stream().mapToLong(Entry::size).sum());
    List<Entry> unknown =
        entries.values().stream().filter(entry -> !known.containsKey(entry)).distinct().toList();
    String ids = unknown.stream().map(entry -> entry.id() + "\n").collect(joining());
    ByteBuffer contents = from.git.feed(ids, "cat-file --batch=").out();
    for (Entry entry : unknown) {
      // Each blob is between its header, which is an empty line here, and a newline.
      byte[] bytes = new byte[(int) entry.size()];
      contents.get();
      contents.get(bytes).get();
      known.put(
          entry,
          entry.mode().equals(LINK)
              ? FileData.link(new String(bytes, UTF_8).replace('\0', '/'))
              : new FileData(bytes, entry.mode().equals(EXECUTABLE)));
    }
    Map<String, FileData> files = new HashMap<>();
    entries.forEach((path, entry) -> files.put(path, requireNonNull(known.get(entry))));
    return files;
  }

  private static void checkSize(int files, long bytes) {
    if (files > TaskContent.MAX_TREE_FILES || bytes > TaskContent.MAX_TREE_BYTES) {
      throw new InputException(
          "its tree is over the limit of 50,000 files or 256 MiB. Name one folder of the repository.");
    }
  }

  private static Map<String, Entry> entries(GitRepository from, String commit) throws IOException {
    Map<String, Entry> entries = new TreeMap<>();
    for (String line : from.git.read("ls-tree -r -z -l", commit).records()) {
      int tab = line.indexOf('\t');
      String[] facts = line.substring(0, tab).split(" +", 4);
      String path = line.substring(tab + 1);
      if (FileOps.isPlain(path) && !SourceFolder.inside(path).toString().equals(path)) {
        throw new InputException("the path " + path + " has a . or a .. in it");
      }
      boolean sized = facts[3].chars().allMatch(Character::isDigit);
      if (!sized && !facts[0].equals(SUBMODULE)) {
        throw from.git.incomplete();
      }
      entries.put(path, new Entry(facts[0], facts[2], sized ? Long.parseLong(facts[3]) : 0));
    }
    return entries;
  }
}
