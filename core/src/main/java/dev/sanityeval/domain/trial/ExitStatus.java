package dev.sanityeval.domain.trial;

import dev.sanityeval.support.errors.FailureKind;
import java.time.Duration;
import java.util.Optional;

/**
 * How a command ended.
 *
 * @param code the exit code, 128 plus the signal for a command that was killed
 */
public record ExitStatus(Reason reason, int code, Duration elapsed) {
  /** Why a command is no longer running. */
  public enum Reason {
    EXITED,
    /** The system refused to run the program, so none of its code ran. */
    NOT_STARTED,
    TIME_LIMIT,
    MEMORY_LIMIT,
    PROCESS_LIMIT,
    OUTPUT_LIMIT,
    DISK_LIMIT,
    /** Its monitor stopped it. */
    HALTED,
    /** It failed while the kernel was killing processes for memory that others had taken. */
    HOST_OUT_OF_MEMORY,
    /** It was stopped because the disk was nearly full of what others had written. */
    HOST_OUT_OF_DISK
  }

  public boolean succeeded() {
    return reason == Reason.EXITED && code == 0;
  }

  /** The codes of a shell or the loader for a missing program or library. Anyone can exit so. */
  public boolean suggestsMissingProgram() {
    return code == 126 || code == 127;
  }

  /** The {@code failure.kind} for a command that used too much of something other than time. */
  public Optional<FailureKind> exhausted() {
    return switch (reason) {
      case MEMORY_LIMIT -> Optional.of(FailureKind.MEMORY_LIMIT);
      case PROCESS_LIMIT -> Optional.of(FailureKind.PROCESS_LIMIT);
      case OUTPUT_LIMIT -> Optional.of(FailureKind.OUTPUT_LIMIT);
      case DISK_LIMIT -> Optional.of(FailureKind.DISK_LIMIT);
      case EXITED, NOT_STARTED, TIME_LIMIT, HALTED, HOST_OUT_OF_MEMORY, HOST_OUT_OF_DISK ->
          Optional.empty();
    };
  }

  /** Completes a sentence whose subject is the command. */
  public String describe() {
    return switch (reason) {
      case EXITED -> "exited with code " + code;
      case NOT_STARTED -> "could not be started";
      case TIME_LIMIT -> "timed out after " + elapsed.toSeconds() + " s";
      case HALTED -> "was ended by the harness";
      case MEMORY_LIMIT -> "went over the memory limit";
      case PROCESS_LIMIT -> "went over the process limit";
      case OUTPUT_LIMIT -> "went over the output limit";
      case DISK_LIMIT -> "went over the disk limit";
      case HOST_OUT_OF_DISK -> "was stopped because the disk was nearly full";
      case HOST_OUT_OF_MEMORY -> "failed while other processes had used up the machine's memory";
    };
  }
}
