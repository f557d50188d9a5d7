package dev.sanityeval.gateway.policy;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Puts a plan's questions to a person, one at a time, and remembers each "always". */
public final class Approvals {
  public enum Answer {
    ONCE,
    ALWAYS,
    NO,
    /** The time ran out, or the input ended. */
    SILENCE,
    NO_TERMINAL
  }

  /**
   * @param asker the task and the agent
   * @param rules those that "always" would answer for
   */
  public record Request(
      String asker, @Nullable String role, NormalizedToolCall call, List<PolicyRule> rules) {}

  /** Whoever answers. */
  public interface Approver {
    Approver NOBODY = (_, _) -> Answer.NO_TERMINAL;

    /**
     * @param obsolete whether the trial has ended meanwhile
     */
    Answer ask(Request question, BooleanSupplier obsolete);
  }

  private final Approver person;
  private final Lock turn = new ReentrantLock(true);
  private final Set<String> always = ConcurrentHashMap.newKeySet();

  public Approvals(Approver person) {
    this.person = person;
  }

  Answer ask(Request question, BooleanSupplier obsolete) {
    List<String> keys =
        question.rules().stream().map(rule -> rule.where() + " " + rule.text()).toList();
    if (always.containsAll(keys)) {
      return Answer.ALWAYS;
    }
    turn.lock();
    try {
      Answer answer =
          always.containsAll(keys)
              ? Answer.ALWAYS
              : obsolete.getAsBoolean() ? Answer.SILENCE : person.ask(question, obsolete);
      if (answer == Answer.ALWAYS) {
        always.addAll(keys);
      }
      return answer;
    } finally {
      turn.unlock();
    }
  }
}
