package dev.sanityeval.environment.sandbox.container;

import dev.sanityeval.environment.engine.EngineClient;
import java.io.IOException;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Tells from the engine's {@code diff} whether commands changed a container's files. */
final class ContainerChanges {
  /** What an engine makes by itself, and the scratch files and dot-files that any CLI leaves. */
  private static final Pattern NOT_WORK =
      Pattern.compile(
          "/(tmp|run|var/run|dev|proc|sys)(/.*)?|/etc(/(hosts|hostname|resolv\\.conf|mtab))?|.*/\\..*");

  private ContainerChanges() {}

  /**
   * True also if the engine cannot say.
   *
   * @param mountPoints the engine makes these if the image lacks them
   */
  static boolean anyIn(EngineClient client, String container, List<String> mountPoints)
      throws IOException {
    EngineClient.Result diff = client.run("diff", container);
    return !diff.succeeded() || anyIn(diff.out(), mountPoints);
  }

  /** Each line is a letter and a path. A folder is listed if anything in it is. */
  static boolean anyIn(String diff, List<String> mountPoints) {
    NavigableSet<String> paths = new TreeSet<>();
    diff.lines().filter(line -> line.length() > 2).forEach(line -> paths.add(line.substring(2)));
    return paths.stream()
        .filter(path -> paths.subSet(path + "/", path + "0").isEmpty())
        .filter(
            path -> mountPoints.stream().noneMatch(point -> (point + "/").startsWith(path + "/")))
        .anyMatch(path -> !NOT_WORK.matcher(path).matches());
  }
}
