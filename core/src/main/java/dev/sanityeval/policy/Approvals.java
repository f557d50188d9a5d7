package dev.sanityeval.policy;

import dev.sanityeval.trace.NeutralCall;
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
  public record Question(String asker, @Nullable String role, NeutralCall call, List<Rule> rules) {}

  /** Whoever answers. */
  public interface Person {
    Person NOBODY = (_, _) -> Answer.NO_TERMINAL;

    /**
     * @param moot whether the trial has ended meanwhile
     */
    Answer ask(Question question, BooleanSupplier moot);
  }

  private final Person person;
  private final Lock turn = new ReentrantLock(true);
  private final Set<String> always = ConcurrentHashMap.newKeySet();

  public Approvals(Person person) {
    this.person = person;
  }

  Answer ask(Question question, BooleanSupplier moot) {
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
              : moot.getAsBoolean() ? Answer.SILENCE : person.ask(question, moot);
      if (answer == Answer.ALWAYS) {
        always.addAll(keys);
      }
      return answer;
    } finally {
      turn.unlock();
    }
  }
}
