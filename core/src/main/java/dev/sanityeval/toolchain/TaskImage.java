package dev.sanityeval.toolchain;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.config.Consent;
import dev.sanityeval.config.ImageSettings;
import dev.sanityeval.config.Secrets;
import dev.sanityeval.engine.Image;
import dev.sanityeval.engine.ImageStore;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.sandbox.Containers;
import dev.sanityeval.sandbox.Host;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.storage.FileData;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.storage.TextFiles;
import dev.sanityeval.storage.Trees;
import dev.sanityeval.task.RewardTerms;
import dev.sanityeval.task.TaskContent;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** Builds the image of a task that brings a Dockerfile. */
record TaskImage(Containers containers, Host host, boolean mayPull, boolean mayUseNetwork) {
  private static final String KIND = "image_build_failed";

  /** The same files give the same name, so each is built once. */
  static String name(TaskContent content) {
    return "localhost/sanity-task:" + Blake3.key(content.environment().hash());
  }

  Image findOrBuild(TaskContent content) throws IOException {
    ImageStore store = containers.builder().store();
    Optional<Image> found = store.find(name(content));
    if (found.isPresent()) {
      return found.get();
    }
    String id = content.task().id();
    String source = "the Dockerfile of " + id;
    FileData file = requireNonNull(content.environment().files().get(RewardTerms.DOCKERFILE));
    Dockerfile dockerfile = new Dockerfile(TextFiles.decode(file.bytes(), source));
    boolean online = mayUseNetwork && requireNonNull(content.task().reward()).network();
    if (dockerfile.overreaches()) {
      throw new EnvironmentException(
          KIND, "A RUN in " + source + " has --network or --security. Take that out.");
    }
    if (dockerfile.downloads() && !online) {
      throw new EnvironmentException(
          KIND, "An ADD in %s may download a file. %s".formatted(source, Consent.NETWORK_FIX));
    }
    for (String base : dockerfile.images()) {
      if (ImageSettings.isReference(base)) {
        store.require(base, source, mayPull);
      } else if (!mayPull) {
        throw new EnvironmentException(
            KIND,
            "%s, in %s, may have to be pulled. Spell it out, or set auto_pull = true under [docker]."
                .formatted(base, source));
      }
    }
    host.notices().info("Building the image of " + id + " (first use only)");
    try (Scratch.Folder context = host.scratch().folder("context")) {
      content
          .environment()
          .with(FileTree.of(Map.of(RewardTerms.DOCKERFILE, FileData.of(dockerfile.plain()))))
          .writeTo(context.path());
      Trees.openToAll(context.path());
      StringBuilder log = new StringBuilder();
      return store
          .build(name(content), context.path(), online, log)
          .orElseThrow(() ->
              new EnvironmentException(
                  KIND,
                  "The image of %s did not build%s"
                      .formatted(id, online ? "." : ", with no network. " + Consent.NETWORK_FIX),
                  Secrets.withoutLogins(log.toString())));
    }
  }
}
