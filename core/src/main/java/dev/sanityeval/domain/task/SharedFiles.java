package dev.sanityeval.domain.task;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/**
 * The files that the tasks of one folder have in common, each stored once under its hash.
 *
 * <p>A folder is stored as a file too, with a line {@code KIND ID NAME} for each entry. So a tree
 * that differs in one file adds only that file and the folders above it. An instance also keeps one
 * copy in memory for all the tasks that read through it.
 */
public final class SharedFiles {
  public static final String FOLDER = "shared-files";

  /** Ends the name of the file that stands for one of a task's folders, and holds its id. */
  public static final String SUFFIX = ".id";

  private static final Pattern ID = Pattern.compile("[0-9a-f]{64}");
  private static final Pattern ENTRY =
      Pattern.compile("(?s)(file|program|link|folder) ([0-9a-f]{64}) (?!\\.\\.?$)([^/]+)");

  /** Gets each file of a tree. It may throw to stop at a limit. */
  interface Visitor {
    void visit(String path, FileData file);
  }

  /** Its message completes a sentence about the file that holds the id. */
  static final class Unreadable extends IOException {
    Unreadable(String message) {
      super(message);
    }
  }

  private final Path folder;
  private final Map<String, FileData> known = new ConcurrentHashMap<>();

  public SharedFiles(Path tasksDir) {
    folder = tasksDir.resolve(FOLDER);
  }

  /** Makes a tree readable through this instance, and returns its id. Nothing is written yet. */
  public String add(FileTree tree) {
    return addFolder(tree.files(), 0);
  }

  private String addFolder(SortedMap<String, FileData> files, int start) {
    StringBuilder listing = new StringBuilder();
    SortedMap<String, FileData> rest = files;
    while (!rest.isEmpty()) {
      String path = rest.firstKey();
      int slash = path.indexOf('/', start);
      String next;
      if (slash < 0) {
        FileData file = requireNonNull(rest.get(path));
        String kind = file.isLink() ? "link" : file.executable() ? "program" : "file";
        listing.append(kind + " " + remember(file) + " " + path.substring(start) + "\n");
        next = path + "\0";
      } else {
        // '0' is the character after '/'.
        next = path.substring(0, slash) + "0";
        String id = addFolder(new TreeMap<>(rest.headMap(next)), slash + 1);
        listing.append("folder " + id + " " + path.substring(start, slash) + "\n");
      }
      rest = files.tailMap(next);
    }
    return remember(FileData.of(listing.toString()));
  }

  private String remember(FileData file) {
    String id = idOf(file);
    known.putIfAbsent(id, file);
    return id;
  }

  private static String idOf(FileData file) {
    return file.hash().substring(file.hash().indexOf(':') + 1);
  }

  /** Writes what the disk lacks of a tree that was {@linkplain #add added}. */
  public void save(String id) throws IOException {
    List<Path> written = new ArrayList<>();
    save(id, true, written);
    DurableFiles.syncAll(written);
  }

  private void save(String id, boolean isFolder, List<Path> written) throws IOException {
    FileData file = requireNonNull(known.get(id));
    if (isFolder) {
      for (String line : file.text().lines().toList()) {
        String[] words = line.split(" ", 3);
        save(words[1], words[0].equals("folder"), written);
      }
    }
    Path target = pathOf(id);
    // A power cut before the sync may have left an empty file.
    if (target.toFile().length() == 0) {
      Path parent = Files.createDirectories(requireNonNull(target.getParent()));
      Path partial = parent.resolve("." + UUID.randomUUID());
      try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(partial))) {
        out.write(file.bytes());
      }
      written.add(Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE));
    }
  }

  private Path pathOf(String id) {
    return folder.resolve(id.substring(0, 2)).resolve(id.substring(2) + ".gz");
  }

  /**
   * @throws Unreadable if a part of the tree is missing or damaged
   */
  void visit(String id, Visitor visitor) throws IOException {
    if (!ID.matcher(id).matches()) {
      throw new Unreadable("is not the id of a folder in " + FOLDER + "/. Restore it.");
    }
    visit(id, "", visitor);
  }

  private void visit(String id, String prefix, Visitor visitor) throws IOException {
    List<String> lines = read(id).text().lines().toList();
    // Each folder leads to a file, so the visitor's limits bound the whole walk.
    if (!FileOps.isPlain(prefix) || (lines.isEmpty() && !prefix.isEmpty())) {
      throw damaged(id);
    }
    String last = "";
    for (String line : lines) {
      Matcher entry = ENTRY.matcher(line);
      if (!entry.matches()) {
        throw damaged(id);
      }
      boolean isFolder = entry.group(1).equals("folder");
      String name = entry.group(3) + (isFolder ? "/" : "");
      if (name.compareTo(last) <= 0) {
        throw damaged(id);
      }
      last = name;
      if (isFolder) {
        visit(entry.group(2), prefix + name, visitor);
      } else {
        visitor.visit(prefix + name, asKind(read(entry.group(2)), entry.group(1), id));
      }
    }
  }

  private FileData asKind(FileData file, String kind, String listing) throws Unreadable {
    if (kind.equals("link")) {
      if (file.text().contains("\0")) {
        throw damaged(listing);
      }
      return FileData.link(file.text());
    }
    boolean program = kind.equals("program");
    return file.isLink() || file.executable() != program
        ? new FileData(file.bytes(), program)
        : file;
  }

  private FileData read(String id) throws IOException {
    FileData file = known.get(id);
    if (file != null) {
      return file;
    }
    if (!Files.isRegularFile(pathOf(id))) {
      throw new Unreadable(
          "needs %s, which is missing. Copy %s/ along with the tasks."
              .formatted(shown(id), FOLDER));
    }
    try (InputStream in = new GZIPInputStream(Files.newInputStream(pathOf(id)))) {
      file = new FileData(in.readNBytes((int) TaskContent.MAX_TREE_BYTES), false);
    } catch (ZipException | EOFException _) {
      throw damaged(id);
    }
    if (!idOf(file).equals(id)) {
      throw damaged(id);
    }
    return requireNonNullElse(known.putIfAbsent(id, file), file);
  }

  private String shown(String id) {
    return FOLDER + "/" + folder.relativize(pathOf(id));
  }

  private Unreadable damaged(String id) {
    return new Unreadable("needs " + shown(id) + ", which is damaged. Restore it from a copy.");
  }
}
