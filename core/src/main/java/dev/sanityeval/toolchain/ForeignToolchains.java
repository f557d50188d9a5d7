package dev.sanityeval.toolchain;

import dev.sanityeval.config.Section;
import dev.sanityeval.config.TomlFile;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.storage.TextFiles;
import dev.sanityeval.storage.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * Toolchain files that came with another machine's tasks. A set-up has the network, so what such a
 * file names of this machine would be its sender's to read.
 */
public final class ForeignToolchains {
  private ForeignToolchains() {}

  /**
   * Refuses a file that reaches for more than this machine's own toolchains do. It opens nothing
   * that a file names.
   *
   * @param tasksDir no link leads out of what came with it
   */
  public static void check(Path tasksDir, Toolchains own, Problems problems) throws IOException {
    for (Path language : Trees.children(tasksDir)) {
      Path file = language.resolve("toolchain.toml");
      if (!Files.exists(file)) {
        continue;
      }
      String origin = tasksDir.relativize(file).toString();
      Section root =
          Section.root(List.of(TomlFile.parse(TextFiles.read(file, origin), origin)), problems);
      Section warm = root.table("warm");
      String folder = warm.text("folder").orElse("");
      // A .. after a link would climb from wherever that leads.
      if (("/" + folder + "/").contains("/../") || folder.startsWith("/")) {
        warm.problem("folder", "leads out of the toolchain's folder. Put it beside the file.");
      }
      Section setup = root.table("setup");
      requireUsual(setup, "pass_env", own, Toolchain.Online::passVariables);
      requireUsual(setup, "pass_files", own, Toolchain.Online::passFiles);
    }
  }

  private static void requireUsual(
      Section setup, String key, Toolchains own, Function<Toolchain.Online, List<String>> passed) {
    for (String asked : setup.texts(key)) {
      if (own.names().stream()
          .noneMatch(name -> passed.apply(own.named(name).online()).contains(asked))) {
        setup.problem(
            key,
            "asks for \"%s\", which none of this machine's toolchains passes. Take it out, or name it in one of those."
                .formatted(asked));
      }
    }
  }
}
