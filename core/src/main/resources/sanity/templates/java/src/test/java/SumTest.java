import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class SumTest {
  @Test
  void twoNumbers() {
    assertEquals(3, Sum.total(List.of(1, 2)));
  }

  @Test
  void oneNumber() {
    assertEquals(7, Sum.total(List.of(7)));
  }
}
