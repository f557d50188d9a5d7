package dev.sanityeval.grading.cases;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.config.ConfigNode;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * Reads the files that one case names. They must lie in its file's folder.
 *
 * @param folder with no link in its path
 * @param named takes each path that is asked for
 * @param hashes takes the hash of each path that is read
 */
record Fixtures(Path folder, Map<Key, Content> cache, Set<Path> named, StringBuilder hashes) {
  private static final int MAX_FILES = 2_000;
  private static final long MAX_BYTES = 16L << 20;

  private static final String TOO_LARGE =
      "the fixtures are over the limit of 2,000 files or 16 MiB. Name fewer.";

  /** A path, as it is named from a folder. */
  record Key(Path folder, String path) {}

  /** What one path holds. Cases that name the same path share it. */
  record Content(FileTree files, long bytes, String hash) {}

  /** Empty unless the path leads to something below the folder that it starts from. */
  static Optional<String> relative(String typed) {
    return Optional.of(typed.strip().replace('\\', '/'))
        .filter(text -> !text.contains("\0"))
        .map(text -> Path.of(text).normalize())
        .filter(path -> !path.isAbsolute() && !path.startsWith("..") && !path.toString().isEmpty())
        .map(Path::toString);
  }

  /** The relative path that a value names, if it stays in the folder through any links. */
  Optional<String> inside(ConfigNode node) {
    String typed = node.requiredText("src");
    Optional<String> path = relative(typed).filter(found -> isInside(folder.resolve(found)));
    if (path.isEmpty() && !typed.isBlank()) {
      node.error(
          "\"%s\" is not inside the case's folder. Put it beside the case file, and name it by its path from there."
              .formatted(typed));
    }
    return path;
  }

  private boolean isInside(Path path) {
    return FileOps.real(path).startsWith(folder) && !FileOps.real(path).equals(folder);
  }

  FileTree read(ConfigNode list) {
    FileTree all = FileTree.EMPTY;
    long bytes = 0;
    for (ConfigNode item : list.items()) {
      Optional<Content> content = inside(item).flatMap(path -> load(item, path));
      all = content.map(Content::files).map(all::with).orElse(all);
      bytes += content.map(Content::bytes).orElse(0L);
      if (bytes > MAX_BYTES || all.paths().size() > MAX_FILES) {
        item.error(TOO_LARGE);
        return FileTree.EMPTY;
      }
    }
    return all;
  }

  Optional<JsonNode> json(ConfigNode name) {
    Optional<String> path = inside(name);
    Optional<Content> content = path.flatMap(found -> load(name, found));
    Optional<JsonNode> json =
        content
            .map(found -> found.files().files().get(path.orElseThrow()))
            .flatMap(file -> new Problems().attempt(() -> TextFiles.decode(file.bytes(), "")))
            .flatMap(Json::parseObject);
    if (content.isPresent() && json.isEmpty()) {
      name.problem(
          "names " + path.orElseThrow() + ", which is not a JSON object in UTF-8. Correct it.");
    }
    return json;
  }

  private Optional<Content> load(ConfigNode place, String path) {
    named.add(folder.resolve(path));
    try {
      Content content = cache.get(new Key(folder, path));
      if (content == null) {
        content = load(path);
        cache.put(new Key(folder, path), content);
      }
      hashes.append(content.hash());
      return Optional.of(content);
    } catch (InputException e) {
      place.error(e.problems().getFirst());
    } catch (IOException e) {
      place.error(Wording.describe(e) + ". Make it readable.");
    }
    return Optional.empty();
  }

  private Content load(String path) throws IOException {
    Path root = folder.resolve(path);
    if (!Files.exists(root)) {
      List<String> neighbours =
          FileOps.children(requireNonNull(root.getParent())).stream().map(FileOps::name).toList();
      String fix =
          neighbours.isEmpty() ? "Add it." : Wording.suggest(FileOps.name(root), neighbours);
      throw new InputException(
          "fixture \"" + path + "\" is missing from the case's folder. " + fix);
    }
    Map<String, FileData> files = new HashMap<>();
    long bytes = 0;
    for (Map.Entry<String, Path> leaf : FileOps.filesBelow(root.toRealPath()).entrySet()) {
      String name = Path.of(path, leaf.getKey()).toString();
      Path file = leaf.getValue();
      if (!Files.isRegularFile(file) || !isInside(file)) {
        throw new InputException(
            "fixture \"%s\" is not a regular file inside the case's folder. Replace it with one."
                .formatted(name));
      }
      bytes += Files.size(file);
      if (bytes > MAX_BYTES || files.size() == MAX_FILES) {
        throw new InputException(TOO_LARGE);
      }
      files.put(name, FileData.read(file));
    }
    if (files.isEmpty()) {
      throw new InputException(
          "fixture \"" + path + "\" holds no file, so nothing would be copied. Put one in it.");
    }
    FileTree tree = FileTree.of(files);
    return new Content(tree, bytes, tree.hash());
  }
}
