package dev.sanityeval.support.errors;

import java.util.List;

/** Wrong usage or input. Each problem says what is wrong, where, and what to do next. */
public final class InputException extends RuntimeException {
  private final List<String> problems;

  public InputException(String problem) {
    this(List.of(problem));
  }

  public InputException(List<String> problems) {
    super(String.join("\n", problems));
    this.problems = List.copyOf(problems);
  }

  public List<String> problems() {
    return problems;
  }
}
