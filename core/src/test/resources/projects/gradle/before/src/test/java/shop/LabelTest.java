package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class LabelTest {
  @Test
  public void capitalizes() {
    assertEquals("Tea", Label.of("tea"));
  }
}
