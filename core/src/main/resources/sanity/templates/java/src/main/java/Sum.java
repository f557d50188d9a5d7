import java.util.List;

class Sum {
  /** Adds up the numbers. */
  static int total(List<Integer> numbers) {
    throw new UnsupportedOperationException();
  }
}
