package dev.sanityeval.eval.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.BoundedFiles;
import dev.sanityeval.support.io.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * plan.json, in the parent of the runs of a plan that has several agents or repeats. It is written
 * once, after each run has its folder.
 */
public record PlanFile(int formatVersion, List<Member> runs) {
  public static final String FILE = "plan.json";

  /**
   * @param folder its name in the parent
   * @param repeat from 1
   */
  public record Member(
      String folder,
      String agent,
      @Nullable String model,
      @Nullable String reasoning,
      int repeat) {}

  public static boolean isIn(Path folder) {
    return Files.exists(folder.resolve(FILE), NOFOLLOW_LINKS);
  }

  /**
   * The runs' folders: those that a plan lists, or else just this one.
   *
   * @throws InputException if plan.json is damaged
   */
  public static List<Path> runsIn(Path folder) {
    if (!isIn(folder)) {
      return List.of(folder);
    }
    List<Path> folders =
        read(folder).runs().stream().map(run -> folder.resolve(run.folder())).toList();
    folders.stream()
        .filter(Files::isSymbolicLink)
        .findFirst()
        .ifPresent(link -> {
          throw new InputException(link + ": is a link. Put what it stands for in its place.");
        });
    if (Set.copyOf(folders).size() < folders.size()) {
      throw Json.damaged(folder.resolve(FILE).toString(), "it lists a run twice");
    }
    return folders;
  }

  /**
   * @throws InputException if it is damaged, or has a name that leads out of the folder
   */
  public static PlanFile read(Path folder) {
    PlanFile plan = Json.read(BoundedFiles.require(folder, FILE, 16), PlanFile.class);
    if (plan.runs().isEmpty()
        || !plan.runs().stream().allMatch(run -> run.folder().matches("\\w[\\w.-]*"))) {
      throw Json.damaged(folder.resolve(FILE).toString(), "it must list folders beside it");
    }
    return plan;
  }
}
