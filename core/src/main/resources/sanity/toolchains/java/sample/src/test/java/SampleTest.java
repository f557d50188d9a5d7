import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class SampleTest {
  @Test
  void joins() {
    assertEquals("a!", Sample.join(List.of(new Sample.Word("a"))));
  }
}
