package dev.sanityeval.cluster;

import io.temporal.activity.ActivityCancellationType;
import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.time.Duration;

/**
 * The two workflows, each of one activity. A trial has a workflow to itself, so no history grows
 * with the plan. They are public for Temporal's reflection.
 */
public final class Workflows {
  static final String TRIAL = "SanityTrial";
  static final String QUESTION = "SanityQuestion";

  /** A worker that is silent for so long has lost its trial. */
  static final Duration SILENCE = Duration.ofSeconds(20);

  static final int MAX_WORKERS_LOST = 5;
  static final Duration MAX_QUESTION_LENGTH = Duration.ofMinutes(30);

  private Workflows() {}

  /** Takes a ticket, and gives a receipt. */
  @WorkflowInterface
  public interface TrialFlow {
    @WorkflowMethod(name = TRIAL)
    String run(String ticket);
  }

  @ActivityInterface
  public interface Trials {
    String runTrial(String ticket);
  }

  /** Runs on the queue of one worker alone. */
  @WorkflowInterface
  public interface QuestionFlow {
    @WorkflowMethod(name = QUESTION)
    String ask(String topic, String question);
  }

  @ActivityInterface
  public interface Questions {
    String answer(String topic, String question);
  }

  public static final class OneTrial implements TrialFlow {
    @Override
    public String run(String ticket) {
      ActivityOptions options =
          ActivityOptions.newBuilder()
              // The trial holds its own time limits.
              .setStartToCloseTimeout(Duration.ofDays(365))
              .setHeartbeatTimeout(SILENCE)
              .setCancellationType(ActivityCancellationType.WAIT_CANCELLATION_COMPLETED)
              .setRetryOptions(
                  RetryOptions.newBuilder().setMaximumAttempts(MAX_WORKERS_LOST).build())
              .build();
      return Workflow.newActivityStub(Trials.class, options).runTrial(ticket);
    }
  }

  public static final class OneQuestion implements QuestionFlow {
    @Override
    public String ask(String topic, String question) {
      ActivityOptions options =
          ActivityOptions.newBuilder()
              .setStartToCloseTimeout(MAX_QUESTION_LENGTH)
              .setRetryOptions(RetryOptions.newBuilder().setMaximumAttempts(1).build())
              .build();
      return Workflow.newActivityStub(Questions.class, options).answer(topic, question);
    }
  }
}
