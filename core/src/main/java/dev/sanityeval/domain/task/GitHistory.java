package dev.sanityeval.domain.task;

import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Turns a task's {@code history/} into a {@code .git} folder. The task brings only data: settings
 * and hooks could run programs on the machine of someone who opens the workspace.
 */
public final class GitHistory {
  public static final String FOLDER = ".git";

  private static final Pattern DATA =
      Pattern.compile("HEAD|index|packed-refs|shallow|objects/pack/pack-[0-9a-f]+\\.(pack|idx)");
  private static final Pattern SHA_256_REF = Pattern.compile("(?m)^[0-9a-f]{64} ");

  private GitHistory() {}

  static boolean mayHold(String path) {
    return DATA.matcher(path).matches();
  }

  /** The files of {@code .git}, by their paths in the workspace. */
  static FileTree repository(FileTree history) {
    if (history.paths().isEmpty()) {
      return FileTree.EMPTY;
    }
    FileData refs = history.files().getOrDefault("packed-refs", FileData.of(""));
    String format =
        SHA_256_REF.matcher(refs.text()).find()
            ? "\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
            : "\trepositoryformatversion = 0\n";
    String config = "[core]\n" + format + "[user]\n\tname = agent\n\temail = agent@localhost\n";
    // git wants the folder refs/, and ignores a dot-file in it.
    Map<String, FileData> own =
        Map.of(
            "config", FileData.of(config),
            "refs/.keep", FileData.of(""),
            "info/exclude", FileData.of("/TASK.md\n/.sanity-workspace\nnode_modules\n"));
    return history.with(FileTree.of(own)).movedInto(FOLDER);
  }
}
