package dev.sanityeval.environment.cache;

/** This machine, by the names that conda-forge uses. */
public final class CondaPlatform {
  private CondaPlatform() {}

  /** For example, {@code x86_64}. */
  public static String arch() {
    String arch = System.getProperty("os.arch", "");
    return arch.equals("amd64") ? "x86_64" : arch;
  }

  /** For example, {@code linux-64}. */
  public static String name() {
    boolean mac = System.getProperty("os.name", "").startsWith("Mac");
    if (arch().equals("x86_64")) {
      return mac ? "osx-64" : "linux-64";
    }
    return mac ? "osx-arm64" : "linux-" + arch();
  }
}
