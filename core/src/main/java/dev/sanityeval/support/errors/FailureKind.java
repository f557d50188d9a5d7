package dev.sanityeval.support.errors;

/**
 * Why a trial did not pass, or why a command could not work on this machine. Results store the
 * lower-case name as {@code failure.kind}, so a constant is never renamed. docs/grading.md gives
 * the evidence for each.
 */
public enum FailureKind {
  TESTS_FAILED(Owner.AGENT),
  TESTS_MISSING(Owner.AGENT),
  COMPILE_ERROR(Owner.AGENT),
  FALSE_REPORT(Owner.AGENT),
  INTEGRITY_VIOLATION(Owner.AGENT),
  SOLUTION_TOO_LARGE(Owner.AGENT),
  AGENT_TIMEOUT(Owner.AGENT),
  TEST_TIMEOUT(Owner.AGENT),
  MEMORY_LIMIT(Owner.AGENT),
  PROCESS_LIMIT(Owner.AGENT),
  OUTPUT_LIMIT(Owner.AGENT),
  CONTEXT_OVERFLOW(Owner.AGENT),
  REQUEST_REFUSED(Owner.AGENT),
  TRIAL_CAP(Owner.AGENT),
  NO_REWARD(Owner.AGENT),
  CONTAINER_BROKEN(Owner.AGENT),
  ASSERTIONS_FAILED(Owner.AGENT),
  MISSING_FIXTURE(Owner.AGENT),
  WORDING(Owner.AGENT),
  TOO_SLOW(Owner.AGENT),
  SCRIPT_STEP_FAILED(Owner.AGENT),
  LEFT_SCRIPT(Owner.AGENT),
  LEFT_RECORDING(Owner.AGENT),
  NO_ANSWER(Owner.AGENT),

  BAD_KEY(Owner.PROVIDER),
  BAD_MODEL(Owner.PROVIDER),
  NO_QUOTA(Owner.PROVIDER),
  RATE_LIMITED(Owner.PROVIDER),
  SERVER_ERROR(Owner.PROVIDER),
  STREAM_ERROR(Owner.PROVIDER),
  STALL(Owner.PROVIDER),
  CONNECTION_FAILED(Owner.PROVIDER),
  JUDGE_FAILED(Owner.PROVIDER),
  REWRITE_FAILED(Owner.PROVIDER),

  INTERRUPTED(Owner.ENVIRONMENT),
  RUN_CAP(Owner.ENVIRONMENT),
  UNCOUNTABLE(Owner.ENVIRONMENT),
  HOST_REFUSED(Owner.ENVIRONMENT),
  CALL_REFUSED(Owner.ENVIRONMENT),
  AGENT_NOT_STARTED(Owner.ENVIRONMENT),
  ASSERTION_UNDECIDED(Owner.ENVIRONMENT),
  NOT_STARTED(Owner.ENVIRONMENT),
  HOST_OUT_OF_MEMORY(Owner.ENVIRONMENT),
  NOT_INSTALLED(Owner.ENVIRONMENT),
  INSTALL_FAILED(Owner.ENVIRONMENT),
  IMAGE_MISSING(Owner.ENVIRONMENT),
  IMAGE_BUILD_FAILED(Owner.ENVIRONMENT),
  WRONG_ARCHITECTURE(Owner.ENVIRONMENT),
  CONSENT_MISSING(Owner.ENVIRONMENT),
  TOOLCHAIN_FAILED(Owner.ENVIRONMENT),
  SETUP_FAILED(Owner.ENVIRONMENT),
  RUNNER_MISSING(Owner.ENVIRONMENT),
  REFERENCE_FAILED(Owner.ENVIRONMENT),
  UNSOUND_TASK(Owner.ENVIRONMENT),
  TASK_CHANGED(Owner.ENVIRONMENT),
  SANDBOX_FAILED(Owner.ENVIRONMENT),
  ENGINE_FAILED(Owner.ENVIRONMENT),
  GIT_MISSING(Owner.ENVIRONMENT),
  CLUSTER_MISSING(Owner.ENVIRONMENT),
  SERVER_FAILED(Owner.ENVIRONMENT),
  STORE_FAILED(Owner.ENVIRONMENT),
  NO_WORKER(Owner.ENVIRONMENT),
  WORKER_FAILED(Owner.ENVIRONMENT),
  WORKER_REFUSED(Owner.ENVIRONMENT);

  /** Whose failure it is. Only the agent's failures are scored. */
  public enum Owner {
    AGENT,
    PROVIDER,
    ENVIRONMENT
  }

  private final Owner owner;

  FailureKind(Owner owner) {
    this.owner = owner;
  }

  public Owner owner() {
    return owner;
  }

  /** As results store it. */
  @Override
  public String toString() {
    return Wording.nameOf(this);
  }
}
