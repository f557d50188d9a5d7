package dev.sanityeval.environment.toolchain;

import static dev.sanityeval.domain.task.EnvironmentSpec.OwnContainer.DOCKERFILE;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.engine.ImageStore;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.container.ContainerBackend;
import dev.sanityeval.support.config.ImageSettings;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.config.TaskGrants;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.io.TextFiles;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** Builds the image of a task that brings a Dockerfile. */
record TaskImageBuilder(
    ContainerBackend containers, HostServices host, boolean mayPull, boolean online) {
  /** The same files give the same name, so each is built once. */
  static String name(TaskContent content) {
    return "localhost/sanity-task:" + Blake3.key(content.buildContext().hash());
  }

  ContainerImage findOrBuild(TaskContent content) throws IOException {
    ImageStore store = containers.builder().store();
    Optional<ContainerImage> found = store.find(name(content));
    if (found.isPresent()) {
      return found.get();
    }
    String id = content.task().id();
    String source = "the Dockerfile of " + id;
    FileData file = requireNonNull(content.buildContext().files().get(DOCKERFILE));
    Dockerfile dockerfile = new Dockerfile(TextFiles.decode(file.bytes(), source));
    if (dockerfile.requestsPrivileges()) {
      throw refused("A RUN in " + source + " has --network or --security. Take that out.");
    }
    if (dockerfile.downloads() && !online) {
      throw refused(
          "An ADD in %s may download a file. %s".formatted(source, TaskGrants.NETWORK_FIX));
    }
    for (String base : dockerfile.images()) {
      if (ImageSettings.isReference(base)) {
        store.require(base, source, mayPull);
      } else if (!mayPull) {
        throw refused(
            "%s, in %s, may have to be pulled. Spell it out, or set auto_pull = true under [docker]."
                .formatted(base, source));
      }
    }
    host.notices().info("Building the image of " + id + " (first use only)");
    try (TempFolders.Folder context = host.scratch().folder("context")) {
      FileTree plain = FileTree.of(Map.of(DOCKERFILE, FileData.of(dockerfile.withoutDirectives())));
      content.buildContext().with(plain).writeTo(context.path());
      FileOps.openToAll(context.path());
      StringBuilder log = new StringBuilder();
      Optional<ContainerImage> built = store.build(name(content), context.path(), online, log);
      if (built.isEmpty()) {
        String ending = online ? "." : ", with no network. " + TaskGrants.NETWORK_FIX;
        throw new EnvironmentException(
            FailureKind.IMAGE_BUILD_FAILED,
            "The image of " + id + " did not build" + ending,
            Secrets.withoutLogins(log.toString()));
      }
      return built.get();
    }
  }

  private static EnvironmentException refused(String message) {
    return new EnvironmentException(FailureKind.IMAGE_BUILD_FAILED, message);
  }
}
