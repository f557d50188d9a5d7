package dev.sanityeval.support.errors;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Collects the validation errors in the user's input, so that all of them are reported at once. */
public final class Problems {
  private final Set<String> found = new LinkedHashSet<>();

  public void add(String message) {
    found.add(message);
  }

  /** Adds an error at a location such as {@code sanity.toml:12} or {@code --tier}. */
  public void add(String where, String message) {
    add(where + ": " + message);
  }

  /** Runs a step. If it throws InputException, collects its errors and returns empty. */
  public <T> Optional<T> attempt(Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (InputException e) {
      found.addAll(e.problems());
      return Optional.empty();
    }
  }

  public List<String> all() {
    return List.copyOf(found);
  }

  public void throwIfAny() {
    if (!found.isEmpty()) {
      throw new InputException(List.copyOf(found));
    }
  }
}
