package dev.sanityeval.gateway.server;

import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.errors.Wording;
import java.util.Optional;

/** What a trial or a run has spent, against its caps. */
public final class Budget {
  /** What a cap limits. Each name is also the end of a flag, as in {@code --max-cost}. */
  public enum Kind {
    COST,
    TOKENS,
    REQUESTS
  }

  /**
   * A cap that allows no more requests.
   *
   * @param amount the cap in words
   */
  public record Reached(Kind kind, String amount) {}

  /** What counts toward the caps. */
  public record Spent(double dollars, long tokens, long requests) {
    public static final Spent NOTHING = new Spent(0, 0, 0);
    static final Spent ONE_REQUEST = new Spent(0, 0, 1);

    public Spent plus(Spent other) {
      return new Spent(dollars + other.dollars, tokens + other.tokens, requests + other.requests);
    }

    public Spent minus(Spent other) {
      return new Spent(dollars - other.dollars, tokens - other.tokens, requests - other.requests);
    }
  }

  private final SpendingCaps caps;
  private Spent spent = Spent.NOTHING;

  public Budget(SpendingCaps caps) {
    this.caps = caps;
  }

  public synchronized void spend(Spent more) {
    spent = spent.plus(more);
  }

  public synchronized Spent spent() {
    return spent;
  }

  public synchronized Optional<Reached> reached() {
    // The margin absorbs floating-point error, which could leave a sum just below the cap.
    if (caps.costUsd() != null && cost() >= caps.costUsd() - 1e-12) {
      return Optional.of(new Reached(Kind.COST, Wording.dollars(caps.costUsd())));
    }
    if (caps.tokens() != null && tokens() >= caps.tokens()) {
      return Optional.of(new Reached(Kind.TOKENS, Wording.count(caps.tokens(), "token")));
    }
    return Optional.ofNullable(caps.requests())
        .filter(max -> spent.requests() >= max)
        .map(max -> new Reached(Kind.REQUESTS, Wording.count(max, "request")));
  }

  /** Counts one request, or returns the cap that forbids it. */
  synchronized Optional<Reached> admit() {
    Optional<Reached> reached = reached();
    spend(reached.isEmpty() ? Spent.ONE_REQUEST : Spent.NOTHING);
    return reached;
  }

  boolean capsCost() {
    return caps.costUsd() != null;
  }

  boolean needsUsage() {
    return capsCost() || caps.tokens() != null;
  }

  public synchronized double cost() {
    return spent.dollars();
  }

  public synchronized long tokens() {
    return spent.tokens();
  }
}
