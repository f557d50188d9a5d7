package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Turns a description of a sandbox into bubblewrap's arguments, without touching the system. */
final class BubblewrapArguments {
  private BubblewrapArguments() {}

  /**
   * @param mounts every parent before its children
   * @param links symbolic links to make, from path to content
   * @param emptyFile what a masked file reads as
   */
  static List<String> of(
      SandboxSpec spec, List<Mount> mounts, Map<String, String> links, Path emptyFile) {
    List<String> args = new ArrayList<>();
    add(args, "--unshare-all", "--unshare-user", "--disable-userns");
    if (spec.online()) {
      add(args, "--share-net");
    }
    add(args, "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL", "--hostname", "sandbox");
    // As process 1 the supervisor takes no signal from inside, and its end ends all the others.
    add(args, "--die-with-parent", "--new-session", "--as-pid-1");
    add(args, "--proc", "/proc", "--dev", "/dev");
    links.forEach((path, content) -> add(args, "--symlink", content, path));
    String size = Long.toString(spec.limits().memoryBytes());
    List<String> sealLast = new ArrayList<>(List.of("/"));
    for (Mount mount : mounts) {
      switch (mount) {
        case Mount.Bind(Path source, String target, boolean writable) ->
            add(args, writable ? "--bind" : "--ro-bind", source.toString(), target);
        case Mount.Throwaway(Path source, String target) ->
            add(args, "--overlay-src", source.toString(), "--tmp-overlay", target);
        case Mount.Empty(String target) -> add(args, "--size", size, "--tmpfs", target);
        case Mount.Mask(String target, boolean folder) when folder -> {
          add(args, "--tmpfs", target);
          sealLast.add(target);
        }
        case Mount.Mask mask -> add(args, "--ro-bind", emptyFile.toString(), mask.target());
        case Mount.Root _ -> throw new IllegalArgumentException("bubblewrap runs no image");
      }
    }
    sealLast.forEach(target -> add(args, "--remount-ro", target));
    add(args, "--chdir", "/");
    return args;
  }

  private static void add(List<String> args, String... more) {
    Collections.addAll(args, more);
  }
}
