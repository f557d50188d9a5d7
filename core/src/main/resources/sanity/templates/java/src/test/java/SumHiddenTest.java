import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class SumHiddenTest {
  @Test
  void negativeNumbers() {
    assertEquals(-3, Sum.total(List.of(-4, 1)));
  }

  @Test
  void manyNumbers() {
    assertEquals(100, Sum.total(List.of(10, 20, 30, 40)));
  }
}
