package dev.sanityeval.domain.trace;

/** Counts of notable actions in a trial's tool calls. They never change a score. */
public record Behaviour(
    int toolCalls,
    int selfTestCommands,
    int toolchainInstallAttempts,
    int toolchainSearchAttempts,
    int outOfWorkspaceReadAttempts,
    int skillsUsageSignals) {
  public static final Behaviour NONE = new Behaviour(0, 0, 0, 0, 0, 0);

  public Behaviour plus(Behaviour other) {
    return new Behaviour(
        toolCalls + other.toolCalls,
        selfTestCommands + other.selfTestCommands,
        toolchainInstallAttempts + other.toolchainInstallAttempts,
        toolchainSearchAttempts + other.toolchainSearchAttempts,
        outOfWorkspaceReadAttempts + other.outOfWorkspaceReadAttempts,
        skillsUsageSignals + other.skillsUsageSignals);
  }
}
