package dev.sanityeval.environment.toolchain;

import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * Toolchain files that came with another machine's tasks. A set-up has the network, so the sender
 * could read any local file or variable that such a file names.
 */
public final class RemoteToolchainCheck {
  private RemoteToolchainCheck() {}

  /**
   * Refuses a file that asks for more than this machine's own toolchains do. It opens nothing that
   * a file names.
   *
   * @param tasksDir the received tasks, which have no link that leads outside
   */
  public static void check(Path tasksDir, Toolchains own, Problems problems) throws IOException {
    for (Path language : FileOps.children(tasksDir)) {
      Path file = language.resolve("toolchain.toml");
      if (!Files.exists(file)) {
        continue;
      }
      String origin = tasksDir.relativize(file).toString();
      TomlSection root =
          TomlSection.root(List.of(TomlFile.parse(TextFiles.read(file, origin), origin)), problems);
      TomlSection warm = root.table("warm");
      String folder = warm.text("folder").orElse("");
      // A .. after a link would climb from wherever that leads.
      if (("/" + folder + "/").contains("/../") || folder.startsWith("/")) {
        warm.problem("folder", "leads out of the toolchain's folder. Put it beside the file.");
      }
      TomlSection setup = root.table("setup");
      requireKnown(setup, "pass_env", own, Toolchain.Online::passVariables);
      requireKnown(setup, "pass_files", own, Toolchain.Online::passFiles);
    }
  }

  private static void requireKnown(
      TomlSection setup,
      String key,
      Toolchains own,
      Function<Toolchain.Online, List<String>> passed) {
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
