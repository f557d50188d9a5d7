package dev.sanityeval.eval.trial;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.IsolationSelfTest;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.ProviderSettings;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.config.SigningKeyPaths;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.Redactor;
import dev.sanityeval.support.io.TempFolders;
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
 * Checks free disk space and the isolation of the sandbox. A run does not start if either fails.
 */
public record PreflightChecks(CommandContext context, Settings settings) {
  /** With less, a workspace fills the disk, and the agent would be blamed. */
  public static final long MIN_BYTES = 16L << 20;

  /** What isolation guarantees. */
  public enum Guarantee {
    KEYS,
    NETWORK,
    LOGS
  }

  /** What is wrong, and what to do. */
  public record Fault(String detail, String fix) {}

  public void requireDiskSpace() {
    stopAt(diskSpaceFault(context.environment().tempFolder(), "TMPDIR").stream().toList());
  }

  /** Also stops if the test could not be finished. */
  public void requireIsolation(
      ResolvedAgent.AgentRuntime runtime, @Nullable ContainerImage image, List<Path> results)
      throws IOException {
    TempFolders scratch = runtime.host().scratch();
    stopAt(isolationFaults(runtime.backend(), runtime.mounts(), scratch, image, results).values());
  }

  private static void stopAt(Collection<Fault> faults) {
    if (!faults.isEmpty()) {
      throw new EnvironmentException(
          FailureKind.SANDBOX_FAILED,
          faults.stream().map(fault -> fault.detail() + " " + fault.fix()).collect(joining("\n"))
              + "\nNo agent was started.");
    }
  }

  /** The free space of the disk that a folder is on, or would be made on. */
  public static long freeBytes(Path folder) {
    return existing(folder).toFile().getUsableSpace();
  }

  /** A file system with no fixed size, such as ramfs, gives zero for all its figures. */
  public static boolean reportsFreeSpace(Path folder) {
    return existing(folder).toFile().getTotalSpace() > 0;
  }

  private static Path existing(Path folder) {
    Path parent = folder.getParent();
    return Files.exists(folder) || parent == null ? folder : existing(parent);
  }

  /**
   * @param setting the setting that moves the folder to another disk
   */
  public static Optional<Fault> diskSpaceFault(Path folder, String setting) {
    long free = freeBytes(folder);
    return free >= MIN_BYTES || !reportsFreeSpace(folder)
        ? Optional.empty()
        : Optional.of(
            new Fault(
                "The disk of %s is full: %d MiB are free.".formatted(folder, free >> 20),
                "Free some space, or choose another disk by " + setting + "."));
  }

  /**
   * The guarantees that a sandbox with an agent's mounts breaks.
   *
   * @param image null outside containers
   * @param results a run's folder, where it is not among the usual ones
   * @throws EnvironmentException if the test could not be finished
   */
  public Map<Guarantee, Fault> isolationFaults(
      SandboxBackend backend,
      List<Mount> mounts,
      TempFolders scratch,
      @Nullable ContainerImage image,
      List<Path> results)
      throws IOException {
    ProcessEnvironment environment = context.environment();
    List<Path> records = new ArrayList<>(results);
    records.addAll(List.of(settings.sessionDir(), environment.path(CommandContext.RESULTS_FOLDER)));
    List<Path> secrets = new ArrayList<>(records);
    secrets.addAll(settings.files());
    secrets.addAll(context.installation().ownFiles());
    secrets.add(SigningKeyPaths.defaultFile(environment));
    SigningKeyPaths.namedFile(environment).ifPresent(secrets::add);

    IsolationSelfTest.Leaks leaks =
        new IsolationSelfTest(mounts, keys(settings, environment), secrets, records)
            .run(backend, image, ResourceLimits.of(settings.sandbox()), scratch);

    String broken =
        "Check that the sandbox's program on PATH is the real one and no wrapper, and that its own"
            + " settings add no mount, variable or network. Or choose another by --sandbox.";
    Map<Guarantee, Fault> faults = new EnumMap<>(Guarantee.class);
    if (!leaks.secrets().isEmpty()) {
      faults.put(
          Guarantee.KEYS, fault("The sandbox does not hide secrets", leaks.secrets(), broken));
    }
    String wayOut = "The sandbox has a way out beside the gateway";
    if (!leaks.waysOut().isEmpty()) {
      faults.put(Guarantee.NETWORK, fault(wayOut, leaks.waysOut(), broken));
    } else if (!leaks.sockets().isEmpty()) {
      List<String> sockets = leaks.sockets().stream().map(Path::toString).toList();
      List<String> evidence =
          sockets.stream().map(path -> "the socket " + path + " is in a shared folder").toList();
      String fix =
          "Under [sandbox], add %s to readable_denylist; or, if agents are meant to use it, to shared_readonly_dirs."
              .formatted(Json.compact(sockets));
      faults.put(Guarantee.NETWORK, fault(wayOut, evidence, fix));
    }
    if (!leaks.logs().isEmpty()) {
      faults.put(Guarantee.LOGS, fault("The sandbox does not protect logs", leaks.logs(), broken));
    }
    return faults;
  }

  private static Fault fault(String what, List<String> evidence, String fix) {
    return new Fault(what + ": " + Wording.list(evidence, 8) + ".", fix);
  }

  /** The secrets that the harness holds, each by a name fit for a message. */
  public static Map<String, String> keys(Settings settings, ProcessEnvironment environment) {
    Map<String, String> keys = new TreeMap<>();
    for (ProviderSettings provider : settings.providers().values()) {
      Optional.ofNullable(provider.apiKey())
          .flatMap(key -> new Problems().attempt(() -> key.expand(environment).strip()))
          .ifPresent(key -> keys.put("the key of provider " + provider.name(), key));
    }
    environment
        .get(SigningKeyPaths.VARIABLE)
        .ifPresent(key -> keys.put(SigningKeyPaths.VARIABLE, key));
    // A local server's key is often a plain word, which PATH or HOME may hold by chance.
    keys.values()
        .removeIf(key -> key.length() < Redactor.MIN_SECRET_LENGTH || key.matches("[a-z]{1,9}"));
    return keys;
  }
}
