package dev.sanityeval.gateway.server;

import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.domain.usage.UsageReport;
import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.errors.Wording;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a trial or a run has spent, and has reserved for its open calls, against its caps. */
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

    static Spent of(Usage usage) {
      return new Spent(usage.knownCostUsd(), usage.totalTokens(), 0);
    }

    public static Spent of(@Nullable UsageReport ledger) {
      return ledger == null ? NOTHING : of(ledger.usage()).plus(new Spent(0, 0, ledger.requests()));
    }

    /** The larger of each amount. */
    public Spent max(Spent other) {
      return new Spent(
          Math.max(dollars, other.dollars),
          Math.max(tokens, other.tokens),
          Math.max(requests, other.requests));
    }

    public Spent times(int factor) {
      return new Spent(dollars * factor, tokens * factor, requests * factor);
    }

    public Spent minus(Spent other) {
      return new Spent(dollars - other.dollars, tokens - other.tokens, requests - other.requests);
    }
  }

  /** What is set aside for one piece of work until it ends. */
  public final class Reservation implements AutoCloseable {
    private final Spent amount;

    /** Whether the amount was known, and left the budget within its caps. */
    private final boolean covered;

    private Reservation(Spent amount, boolean covered) {
      this.amount = amount;
      this.covered = covered;
    }

    @Override
    public void close() {
      synchronized (Budget.this) {
        reservations.remove(this);
        Budget.this.notifyAll();
      }
    }
  }

  /** Absorbs floating-point error, which could leave a sum just below a cap. */
  private static final double MARGIN = 1e-12;

  private final SpendingCaps caps;
  private final Map<String, CallEstimates> estimates = new HashMap<>();
  private final Set<Reservation> reservations = new HashSet<>();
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
    if (caps.costUsd() != null && cost() >= caps.costUsd() - MARGIN) {
      return Optional.of(new Reached(Kind.COST, Wording.dollars(caps.costUsd())));
    }
    if (caps.tokens() != null && tokens() >= caps.tokens()) {
      return Optional.of(new Reached(Kind.TOKENS, Wording.count(caps.tokens(), "token")));
    }
    return Optional.ofNullable(caps.requests())
        .filter(max -> spent.requests() >= max)
        .map(max -> new Reached(Kind.REQUESTS, Wording.count(max, "request")));
  }

  /**
   * Whether more work may start now. Any amount of work may run whose estimates stay below the
   * caps, and only one piece that may not. So only that piece can take the total past a cap.
   *
   * @param estimate empty if nothing is known of what the work will use
   */
  public synchronized boolean hasRoom(Optional<Spent> estimate) {
    return covers(estimate)
        || (reservations.stream().allMatch(open -> open.covered)
            && covers(Optional.of(Spent.NOTHING)));
  }

  /**
   * Hold this budget's monitor from {@link #hasRoom} to here. Closing a reservation notifies it.
   */
  public synchronized Reservation reserve(Optional<Spent> estimate) {
    Reservation reservation = new Reservation(estimate.orElse(Spent.NOTHING), covers(estimate));
    reservations.add(reservation);
    return reservation;
  }

  private boolean covers(Optional<Spent> estimate) {
    if (!needsUsage() || estimate.isEmpty()) {
      return !needsUsage();
    }
    Spent all =
        reservations.stream()
            .map(open -> open.amount)
            .reduce(spent.plus(estimate.get()), Spent::plus);
    return (caps.costUsd() == null || all.dollars() < caps.costUsd() - MARGIN)
        && (caps.tokens() == null || all.tokens() < caps.tokens());
  }

  /** Each provider has its own, because a relay may answer a name with any model. */
  synchronized CallEstimates estimates(String provider) {
    return estimates.computeIfAbsent(provider, _ -> new CallEstimates());
  }

  boolean capsCost() {
    return caps.costUsd() != null;
  }

  /** Whether it has a cap on cost or on tokens. */
  public boolean needsUsage() {
    return capsCost() || caps.tokens() != null;
  }

  public synchronized double cost() {
    return spent.dollars();
  }

  public synchronized long tokens() {
    return spent.tokens();
  }
}
