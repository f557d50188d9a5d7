import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SumHiddenTest {
  @DisplayName("text } and lines stay")
  @Test
  void textAndLinesStay() throws IOException {
    assertEquals(13, new Throwable().getStackTrace()[0].getLineNumber());
    assertEquals(16, "@Test void x() {".length(), "" + '}'); // }
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, -2})
  void negative(int number) {
    if (Sum.total(List.of(number)) == number) return;
    throw new AssertionError();
  }

  @Disabled
  @Test
  void isDisabled() {}

  @Nested
  class Inner {
    @RepeatedTest(2)
    void repeats() {}
  }
}
