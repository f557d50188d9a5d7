package dev.sanityeval.support.config;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code [sandbox]} table. Paths are as the user typed them. */
public record SandboxSettings(
    SandboxKind backend,
    List<String> sharedReadwriteDirs,
    List<String> sharedReadonlyDirs,
    List<String> writableDirs,
    List<String> readableDenylist,
    long memoryBytes,
    long diskBytes,
    int pids,
    @Nullable Double cpus,
    TaskGrants grants) {
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,6}(?:\\.\\d+)?) *([kmgt])i?b?");
  private static final long MIN_SIZE = 16L << 20;

  static SandboxSettings read(TomlSection table) {
    return new SandboxSettings(
        table.constant("backend", SandboxKind.class).orElse(SandboxKind.AUTO),
        table.texts("shared_readwrite_dirs"),
        table.texts("shared_readonly_dirs"),
        table.texts("writable_dirs"),
        table.texts("readable_denylist"),
        size(table, "memory"),
        size(table, "disk"),
        table.positiveInteger("pids").orElse(1),
        table.positiveNumber("cpus").orElse(null),
        TaskGrants.read(table));
  }

  /** Whether sandboxes must be containers, because bubblewrap is ruled out. */
  public boolean needsEngine() {
    return backend.isEngine() || !System.getProperty("os.name", "").equals("Linux");
  }

  private static long size(TomlSection table, String key) {
    Matcher size = SIZE.matcher(table.text(key).orElse("").strip());
    long bytes = 0;
    if (size.matches()) {
      int power = "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
      bytes = (long) (Double.parseDouble(size.group(1)) * Math.pow(1024, power));
    }
    if (bytes < MIN_SIZE) {
      table.problem(key, "must be a size of 16m or more, such as \"512m\" or \"4g\".");
    }
    return bytes;
  }
}
