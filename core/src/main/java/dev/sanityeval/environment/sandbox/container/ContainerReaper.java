package dev.sanityeval.environment.sandbox.container;

import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.engine.EngineClient;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Names and labels the containers of this process, and removes abandoned ones. */
final class ContainerReaper {
  private static final String OWNER = "dev.sanityeval.owner";
  private static final String SCRATCH = "dev.sanityeval.scratch";

  private final EngineClient client;
  private final Notices notices;
  private final Map<String, String> labels;
  private final String prefix = "sanity-" + UUID.randomUUID().toString().substring(0, 13) + "-";
  private final AtomicLong next = new AtomicLong();
  private final ExecutorService removals =
      Executors.newCachedThreadPool(
          Thread.ofPlatform().name("container-removal").daemon().factory());
  private volatile boolean mayHaveLeftovers;
  private volatile boolean hasImages;

  ContainerReaper(EngineClient client, HostServices host) throws IOException {
    this.client = client;
    notices = host.notices();
    Path scratch = host.scratch().root();
    StringBuilder machine = new StringBuilder();
    host.processes().run(List.of("uname", "-n"), Map.of(), machine::append);
    String owner = Files.getAttribute(scratch, "unix:uid") + "@" + machine;
    labels = Map.of(OWNER, owner, SCRATCH, scratch.toString());
  }

  Map<String, String> labels() {
    return labels;
  }

  String newName() {
    return prefix + next.incrementAndGet();
  }

  /**
   * Removes the containers of this user on this machine whose harness is dead. One that is alive
   * holds the lock in its scratch folder.
   */
  void removeAbandoned() throws IOException {
    List<String> abandoned = new ArrayList<>();
    for (String id : labelled("ps", OWNER)) {
      if (isAbandoned(scratchOf("container", id))) {
        abandoned.add(id);
      }
    }
    if (!abandoned.isEmpty() && remove(abandoned)) {
      notices.info(
          "Removed " + Wording.count(abandoned.size(), "container") + " that an earlier run left");
    }
    removeImages(ContainerReaper::isAbandoned);
  }

  /** The ids that {@code ps} or {@code images} lists with our values of these labels. */
  private List<String> labelled(String command, String... keys) throws IOException {
    List<String> args = new ArrayList<>(List.of(command, "--all", "--quiet"));
    for (String key : keys) {
      args.addAll(List.of("--filter", "label=" + key + "=" + labels.get(key)));
    }
    return client.runCleanup(args).out().lines().filter(id -> id.matches("\\p{XDigit}+")).toList();
  }

  /** Removes a container whose commands have all ended, without holding up the caller. */
  void shutDownLater(ContainerInit init) {
    removals.execute(() -> {
      if (init.shutDown() != 0) {
        mayHaveLeftovers = true;
      }
    });
  }

  /** Removes a mutable container's snapshot, once the containers made from it are gone. */
  void removeImageLater(ContainerImage image) {
    hasImages = true;
    removals.execute(() -> {
      try {
        client.runCleanup(List.of("rmi", "--no-prune", image.id()));
      } catch (IOException _) {
        // Tried again on close.
      }
    });
  }

  /** A snapshot has the labels of its container. */
  private void removeImages(Predicate<String> ofScratch) throws IOException {
    for (String id : labelled("images", OWNER)) {
      if (ofScratch.test(scratchOf("image", id))) {
        client.runCleanup(List.of("rmi", "--no-prune", id));
      }
    }
  }

  private String scratchOf(String type, String id) throws IOException {
    String format = "{{index .Config.Labels \"" + SCRATCH + "\"}}";
    return client.runCleanup(List.of(type, "inspect", "--format", format, id)).out().strip();
  }

  private static boolean isAbandoned(String scratch) {
    return scratch.startsWith("/") && TempFolders.isAbandoned(Path.of(scratch));
  }

  /** Whether the container is known to be gone, or to have stopped. */
  boolean removeNow(String name) throws IOException {
    // A client that was killed may have asked for a container that does not exist yet.
    mayHaveLeftovers = true;
    if (remove(List.of(name))) {
      return true;
    }
    EngineClient.Result running =
        client.runCleanup(List.of("ps", "--quiet", "--filter", "name=^" + name + "$"));
    return running.succeeded() && running.out().isBlank();
  }

  private boolean remove(List<String> containers) throws IOException {
    // Podman's `rm --force` would first send SIGTERM, and wait.
    client.runCleanup(Stream.concat(Stream.of("kill"), containers.stream()).toList());
    Stream<String> rm = Stream.of("rm", "--force", "--volumes");
    return client.runCleanup(Stream.concat(rm, containers.stream()).toList()).succeeded();
  }

  /** Waits until every container of this process is gone, as far as the engine still answers. */
  void close() throws IOException {
    removals.close();
    // The engine may itself be removing one, and then refuses to.
    for (int round = 0; mayHaveLeftovers && round < 20; round++) {
      List<String> left = labelled("ps", OWNER, SCRATCH);
      mayHaveLeftovers = !left.isEmpty() && !remove(left);
    }
    if (hasImages) {
      removeImages(scratch -> scratch.equals(labels.get(SCRATCH)));
    }
  }
}
