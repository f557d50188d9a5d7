package dev.sanityeval.run;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.agent.Contestant;
import dev.sanityeval.config.Environment;
import dev.sanityeval.config.KeyPlaces;
import dev.sanityeval.config.ProviderSettings;
import dev.sanityeval.config.Settings;
import dev.sanityeval.engine.Image;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.sandbox.Backend;
import dev.sanityeval.sandbox.Limits;
import dev.sanityeval.sandbox.Mount;
import dev.sanityeval.sandbox.WallProbe;
import dev.sanityeval.storage.Json;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.trace.Redactor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The checks of the harness that nothing else on the way to a trial makes: the room on the disk,
 * and the wall. A run stops at any fault.
 */
public final class Preflight {
  /** With less, a workspace fills the disk, and the agent would be blamed. */
  public static final long LEAST_BYTES = 16L << 20;

  /** What the wall is for. */
  public enum Promise {
    KEYS,
    NETWORK,
    LOGS
  }

  /** What is wrong, and what to do. */
  public record Fault(String detail, String fix) {}

  private final Context context;
  private final Settings settings;

  public Preflight(Context context, Settings settings) {
    this.context = context;
    this.settings = settings;
  }

  void requireRoom() {
    stopAt(room(context.environment().tempFolder(), "TMPDIR").stream().toList());
  }

  /** Also stops if the test could not be finished. */
  void requireWall(Contestant.Venue venue, @Nullable Image image, List<Path> results)
      throws IOException {
    stopAt(wall(venue.backend(), venue.mounts(), venue.host().scratch(), image, results).values());
  }

  private static void stopAt(Collection<Fault> faults) {
    if (!faults.isEmpty()) {
      throw new EnvironmentException(
          "sandbox_failed",
          faults.stream().map(fault -> fault.detail() + " " + fault.fix()).collect(joining("\n"))
              + "\nNo agent was started.");
    }
  }

  /** The room on the disk on which a folder lies, or would be made. */
  public static long freeBytes(Path folder) {
    return existing(folder).toFile().getUsableSpace();
  }

  /** A file system with no fixed size, such as ramfs, gives zero for all its figures. */
  public static boolean tellsRoom(Path folder) {
    return existing(folder).toFile().getTotalSpace() > 0;
  }

  private static Path existing(Path folder) {
    Path parent = folder.getParent();
    return Files.exists(folder) || parent == null ? folder : existing(parent);
  }

  /**
   * @param setting what moves the folder
   */
  public static Optional<Fault> room(Path folder, String setting) {
    long free = freeBytes(folder);
    return free >= LEAST_BYTES || !tellsRoom(folder)
        ? Optional.empty()
        : Optional.of(
            new Fault(
                "The disk of %s is full: %d MiB are free.".formatted(folder, free >> 20),
                "Free some space, or choose another disk by " + setting + "."));
  }

  /**
   * The promises that a sandbox with an agent's mounts does not keep.
   *
   * @param image null outside containers
   * @param results a run's folder, where it is not among the usual ones
   * @throws EnvironmentException if the test could not be finished
   */
  public Map<Promise, Fault> wall(
      Backend backend,
      List<Mount> mounts,
      Scratch scratch,
      @Nullable Image image,
      List<Path> results)
      throws IOException {
    Environment environment = context.environment();
    List<Path> records = new ArrayList<>(results);
    records.addAll(List.of(settings.sessionDir(), environment.path(Context.RESULTS_FOLDER)));
    List<Path> secrets = new ArrayList<>(records);
    secrets.addAll(settings.files());
    secrets.addAll(context.product().ownFiles());
    secrets.add(KeyPlaces.defaultFile(environment));
    KeyPlaces.namedFile(environment).ifPresent(secrets::add);

    WallProbe.Holes holes =
        new WallProbe(mounts, keys(settings, environment), secrets, records)
            .run(backend, image, Limits.of(settings.sandbox()), scratch);

    String broken =
        "Check that the sandbox's program on PATH is the real one and no wrapper, and that its own"
            + " settings add no mount, variable or network. Or choose another by --sandbox.";
    Map<Promise, Fault> faults = new EnumMap<>(Promise.class);
    if (!holes.secrets().isEmpty()) {
      faults.put(Promise.KEYS, fault("The sandbox does not hide secrets", holes.secrets(), broken));
    }
    String wayOut = "The sandbox has a way out beside the gateway";
    if (!holes.waysOut().isEmpty()) {
      faults.put(Promise.NETWORK, fault(wayOut, holes.waysOut(), broken));
    } else if (!holes.sockets().isEmpty()) {
      List<String> sockets = holes.sockets().stream().map(Path::toString).toList();
      faults.put(
          Promise.NETWORK,
          fault(
              wayOut,
              sockets.stream()
                  .map(path -> "the socket " + path + " is in a shared folder")
                  .toList(),
              "Under [sandbox], add %s to readable_denylist; or, if agents are meant to use it, to shared_readonly_dirs."
                  .formatted(Json.compact(sockets))));
    }
    if (!holes.logs().isEmpty()) {
      faults.put(Promise.LOGS, fault("The sandbox does not protect logs", holes.logs(), broken));
    }
    return faults;
  }

  private static Fault fault(String what, List<String> evidence, String fix) {
    return new Fault(what + ": " + Wording.list(evidence, 8) + ".", fix);
  }

  /** The secrets that the harness holds, each by a name fit for a message. */
  public static Map<String, String> keys(Settings settings, Environment environment) {
    Map<String, String> keys = new TreeMap<>();
    for (ProviderSettings provider : settings.providers().values()) {
      Optional.ofNullable(provider.apiKey())
          .flatMap(key -> new Problems().attempt(() -> key.expand(environment).strip()))
          .ifPresent(key -> keys.put("the key of provider " + provider.name(), key));
    }
    environment.get(KeyPlaces.VARIABLE).ifPresent(key -> keys.put(KeyPlaces.VARIABLE, key));
    // A local server's key is often a plain word, which PATH or HOME may hold by chance.
    keys.values()
        .removeIf(key -> key.length() < Redactor.SHORTEST_SECRET || key.matches("[a-z]{1,9}"));
    return keys;
  }
}
