package dev.sanityeval.results.toolerrors;

import java.util.Locale;

/** Where the cause of a failure lies. */
public enum FailureLayer {
  /** Start-up files, and what differs between shells. */
  SHELL,
  /** A program that is not found, or the wrong one of its name. */
  PATH,
  /** A language's version, or what is installed for it. */
  RUNTIME,
  /** Names, connections, proxies and certificates. */
  NETWORK,
  /** What the system, a sandbox or the agent's own CLI does not allow. */
  PERMISSION,
  /** Something that another process holds, or left behind. */
  LOCK,
  /** The project, or the agent's own command. */
  CODE,
  /** No rule explains it. */
  UNKNOWN;

  /** Whether the cause is in the environment, so that no change to the project would fix it. */
  public boolean isEnvironment() {
    return this != CODE && this != UNKNOWN;
  }

  /** Its name in files and output. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
