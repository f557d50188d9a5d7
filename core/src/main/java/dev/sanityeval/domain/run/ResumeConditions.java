package dev.sanityeval.domain.run;

import dev.sanityeval.support.config.SandboxSettings;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.Json;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Collects the value of each {@link ResumeCondition} while a run is planned. */
public final class ResumeConditions {
  private final Map<String, String> byKey = new TreeMap<>();

  /** The conditions that the settings give every trial, whatever its agent. */
  public static Map<ResumeCondition, String> of(Settings settings) {
    SandboxSettings sandbox = settings.sandbox();
    return Map.of(
        ResumeCondition.TEST_TIMEOUT,
        Long.toString(settings.testTimeout().toSeconds()),
        ResumeCondition.MEMORY_LIMIT,
        (sandbox.memoryBytes() >> 20) + "m",
        ResumeCondition.DISK_LIMIT,
        (sandbox.diskBytes() >> 20) + "m",
        ResumeCondition.PIDS_LIMIT,
        Integer.toString(sandbox.pids()),
        ResumeCondition.CPU_LIMIT,
        Objects.toString(sandbox.cpus(), "none"),
        ResumeCondition.SHARED_FOLDERS,
        Blake3.of(
            Json.compact(
                List.of(
                    sandbox.sharedReadonlyDirs(),
                    sandbox.sharedReadwriteDirs(),
                    sandbox.readableDenylist()))));
  }

  public void put(ResumeCondition condition, String value) {
    put(condition, "", value);
  }

  public void put(ResumeCondition condition, String subject, String value) {
    byKey.put(condition.key() + subject, value);
  }

  /** As run-config.json stores them. */
  public Map<String, String> stored() {
    return new TreeMap<>(byKey);
  }
}
