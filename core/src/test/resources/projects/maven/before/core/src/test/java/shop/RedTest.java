package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class RedTest {
  @Test
  public void alwaysFails() {
    assertEquals(1, 2);
  }
}
