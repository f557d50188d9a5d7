package dev.sanityeval.support.errors;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;
import java.util.Set;

/** Wrong usage or input. Each problem says what is wrong, where, and what to do next. */
public final class InputException extends RuntimeException {
  private final List<Problem> located;

  public InputException(String problem) {
    this("", problem);
  }

  public InputException(String where, String message) {
    this(Set.of(new Problem(where, message)));
  }

  public InputException(List<String> problems) {
    this(problems.stream().map(problem -> new Problem("", problem)).toList());
  }

  InputException(Collection<Problem> located) {
    super(located.stream().map(Problem::text).distinct().collect(joining("\n")));
    this.located = List.copyOf(located);
  }

  public List<String> problems() {
    return located.stream().map(Problem::text).distinct().toList();
  }

  List<Problem> located() {
    return located;
  }
}
