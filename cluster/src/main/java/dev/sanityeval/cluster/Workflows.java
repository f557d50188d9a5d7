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

  /** A trial whose worker sends no heartbeat for this long is retried. */
  static final Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(20);

  static final int MAX_WORKERS_LOST = 5;
  static final Duration QUESTION_TIMEOUT = Duration.ofMinutes(30);

  private Workflows() {}

  /** Takes a TrialRequest and returns a TrialResponse, both as JSON. */
  @WorkflowInterface
  public interface TrialFlow {
    @WorkflowMethod(name = TRIAL)
    String run(String request);
  }

  @ActivityInterface
  public interface Trials {
    String runTrial(String request);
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
    public String run(String request) {
      ActivityOptions options =
          ActivityOptions.newBuilder()
              // The trial enforces its own timeouts.
              .setStartToCloseTimeout(Duration.ofDays(365))
              .setHeartbeatTimeout(HEARTBEAT_TIMEOUT)
              .setCancellationType(ActivityCancellationType.WAIT_CANCELLATION_COMPLETED)
              .setRetryOptions(
                  RetryOptions.newBuilder().setMaximumAttempts(MAX_WORKERS_LOST).build())
              .build();
      return Workflow.newActivityStub(Trials.class, options).runTrial(request);
    }
  }

  public static final class OneQuestion implements QuestionFlow {
    @Override
    public String ask(String topic, String question) {
      ActivityOptions options =
          ActivityOptions.newBuilder()
              .setStartToCloseTimeout(QUESTION_TIMEOUT)
              .setRetryOptions(RetryOptions.newBuilder().setMaximumAttempts(1).build())
              .build();
      return Workflow.newActivityStub(Questions.class, options).answer(topic, question);
    }
  }
}
