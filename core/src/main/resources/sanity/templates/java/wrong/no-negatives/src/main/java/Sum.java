import java.util.List;

class Sum {
  /** Adds up the numbers. */
  static int total(List<Integer> numbers) {
    return numbers.stream().mapToInt(Math::abs).sum();
  }
}
