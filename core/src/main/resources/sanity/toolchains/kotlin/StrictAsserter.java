package kotlin.test;

/** The default asserter asks only the actual value, whose equals may be the solution's. */
final class StrictAsserter implements Asserter {
  static final StrictAsserter INSTANCE = new StrictAsserter();

  public void assertEquals(String message, Object expected, Object actual) {
    if (!java.util.Objects.equals(expected, actual)) {
      fail(
          (message == null ? "" : message + ": ")
              + "Expected <"
              + expected
              + ">, actual <"
              + actual
              + ">.");
    }
  }

  public Void fail(String message) {
    throw new AssertionError(message, null);
  }

  public Void fail(String message, Throwable cause) {
    throw new AssertionError(message, cause);
  }
}
