package dev.sanityeval.environment.sandbox.bubblewrap;

import static java.util.Collections.addAll;

import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import java.nio.file.Path;
import java.util.ArrayList;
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
    addAll(args, "--unshare-all", "--unshare-user", "--disable-userns");
    if (spec.online()) {
      addAll(args, "--share-net");
    }
    addAll(args, "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL", "--hostname", "sandbox");
    // As process 1 the supervisor takes no signal from inside, and its end ends all the others.
    addAll(args, "--die-with-parent", "--new-session", "--as-pid-1");
    addAll(args, "--proc", "/proc", "--dev", "/dev");
    links.forEach((path, content) -> addAll(args, "--symlink", content, path));
    String size = Long.toString(spec.limits().memoryBytes());
    List<String> sealLast = new ArrayList<>(List.of("/"));
    for (Mount mount : mounts) {
      switch (mount) {
        case Mount.Bind(Path source, String target, boolean writable) ->
            addAll(args, writable ? "--bind" : "--ro-bind", source.toString(), target);
        case Mount.Throwaway(Path source, String target) ->
            addAll(args, "--overlay-src", source.toString(), "--tmp-overlay", target);
        case Mount.Empty(String target) -> addAll(args, "--size", size, "--tmpfs", target);
        case Mount.Mask(String target, boolean folder) when folder -> {
          addAll(args, "--tmpfs", target);
          sealLast.add(target);
        }
        case Mount.Mask mask -> addAll(args, "--ro-bind", emptyFile.toString(), mask.target());
        case Mount.Root _ -> throw new IllegalArgumentException("bubblewrap runs no image");
      }
    }
    sealLast.forEach(target -> addAll(args, "--remount-ro", target));
    addAll(args, "--chdir", "/");
    return args;
  }
}
