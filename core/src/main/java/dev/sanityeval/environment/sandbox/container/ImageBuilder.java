package dev.sanityeval.environment.sandbox.container;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.environment.cache.PackageSet;
import dev.sanityeval.environment.engine.ContainerEngine;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.engine.ImageStore;
import dev.sanityeval.environment.engine.RootArchive;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.io.Blake3;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes images from conda-forge packages alone: a C library and the usual commands, with more
 * folders on top. No base image is pulled, and nothing has to run on the host but micromamba.
 */
public final class ImageBuilder {
  private static final String BASE = "/opt/base";

  /** Half a gigabyte of locales, which come with the C library. */
  private static final String NEVER_NEEDED = "**/locale-archive*";

  /**
   * What an image holds beside the base.
   *
   * @param packages by the folder that they go into
   * @param folders of the host, by where they go
   * @param path folders that go before the base's on PATH
   */
  public record Recipe(
      Map<String, PackageSet> packages,
      Map<String, Path> folders,
      List<String> path,
      Map<String, String> labels) {
    public static final Recipe PLAIN = new Recipe(Map.of(), Map.of(), List.of(), Map.of());
  }

  private final ContainerEngine engine;
  private final HostServices host;
  private final ImageStore store;
  private final TomlSection base;
  private @Nullable ContainerImage plain;

  ImageBuilder(ContainerEngine engine, HostServices host) {
    this.engine = engine;
    this.host = host;
    store = new ImageStore(engine, host.notices());
    base = host.helpers().table("image");
  }

  public ImageStore store() {
    return store;
  }

  /** The base with nothing on top, for a sandbox that names no image. */
  synchronized ContainerImage plain() throws IOException {
    if (plain == null) {
      plain = findOrBuild(name("base", List.of()), Recipe.PLAIN);
    }
    return plain;
  }

  /** Changes whenever a package does. An engine asks no registry for a name under localhost. */
  public String name(String what, List<String> specs) {
    return "localhost/sanity-%s:%s"
        .formatted(
            what.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "x"),
            Blake3.key(
                basePackages().specs().toString(),
                base.texts("leave_out").toString(),
                links().toString(),
                specs.toString()));
  }

  public ContainerImage findOrBuild(String name, Recipe recipe) throws IOException {
    Optional<ContainerImage> found = store.find(name);
    return found.isPresent() ? found.get() : build(name, recipe, false);
  }

  /**
   * @param replace false to accept an image that another process has built meanwhile
   */
  public ContainerImage build(String name, Recipe recipe, boolean replace) throws IOException {
    return host.conda()
        .staging(stage -> {
          Optional<ContainerImage> found = replace ? Optional.empty() : store.find(name);
          if (found.isPresent()) {
            return found.get();
          }
          host.notices().info("Building the image " + name + (replace ? "" : " (first use only)"));
          Map<String, Path> folders = new TreeMap<>(recipe.folders());
          folders.put(BASE, stage.install(basePackages(), BASE));
          for (Map.Entry<String, PackageSet> part : recipe.packages().entrySet()) {
            PackageSet packages = part.getValue().on(engine.info().platform());
            folders.put(part.getKey(), stage.install(packages, part.getKey()));
          }
          return store.create(name, settings(recipe), out -> write(folders, out));
        });
  }

  private static List<String> settings(Recipe recipe) {
    String path =
        Stream.concat(recipe.path().stream(), Stream.of("/usr/bin")).collect(joining(":"));
    List<String> settings =
        new ArrayList<>(List.of("ENV PATH=" + path, "LABEL dev.sanityeval.image=1"));
    recipe.labels().forEach((key, value) -> settings.add("LABEL " + key + "=" + value));
    return settings;
  }

  private void write(Map<String, Path> folders, OutputStream out) throws IOException {
    RootArchive archive = new RootArchive(out);
    for (Map.Entry<String, Path> folder : folders.entrySet()) {
      List<PathMatcher> leftOut =
          Stream.concat(
                  Stream.of(NEVER_NEEDED),
                  folder.getKey().equals(BASE) ? base.texts("leave_out").stream() : Stream.empty())
              .map(glob -> FileSystems.getDefault().getPathMatcher("glob:" + glob))
              .toList();
      archive.tree(
          folder.getValue(),
          folder.getKey(),
          path -> leftOut.stream().anyMatch(glob -> glob.matches(path)));
    }
    for (Map.Entry<String, String> link : links().entrySet()) {
      archive.link(link.getKey(), link.getValue());
    }
    archive.folder(Sandbox.TMP, 041777);
    archive.finish();
  }

  private Map<String, String> links() {
    String libc = BASE + "/" + engine.info().arch() + "-conda-linux-gnu/sysroot";
    Map<String, String> links = new TreeMap<>();
    for (String line : base.texts("links")) {
      String[] ends = line.replace("{libc}", libc).replace("{base}", BASE).split(" -> ", 2);
      links.put(ends[0], ends[ends.length - 1]);
    }
    return links;
  }

  private PackageSet basePackages() {
    return PackageSet.read("image", base).on(engine.info().platform());
  }
}
