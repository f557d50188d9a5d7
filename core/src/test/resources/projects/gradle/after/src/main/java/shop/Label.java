package shop;

public class Label {
  public static String of(String name) {
    return org.apache.commons.lang3.StringUtils.capitalize(name);
  }

  public static String shout(String name) {
    String withFixMarker = of(name) + "!";
    return withFixMarker;
  }
}
