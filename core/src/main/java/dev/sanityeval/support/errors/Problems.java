package dev.sanityeval.support.errors;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Collects the validation errors in the user's input, so that all of them are reported at once. */
public final class Problems {
  private final Set<Problem> found = new LinkedHashSet<>();

  public void add(String message) {
    add("", message);
  }

  /** Adds an error at a location such as {@code sanity.toml:12} or {@code --tier}. */
  public void add(String where, String message) {
    found.add(new Problem(where, message));
  }

  /** Runs a step. If it throws InputException, collects its errors and returns empty. */
  public <T> Optional<T> attempt(Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (InputException e) {
      found.addAll(e.located());
      return Optional.empty();
    }
  }

  public List<String> all() {
    return all(Map.of());
  }

  /** The same, with some locations renamed, such as a flag to its key in a file. */
  public List<String> all(Map<String, String> renamed) {
    return found.stream()
        .map(one ->
            new Problem(renamed.getOrDefault(one.where(), one.where()), one.message()).text())
        .distinct()
        .toList();
  }

  public void throwIfAny() {
    if (!found.isEmpty()) {
      throw new InputException(found);
    }
  }
}
