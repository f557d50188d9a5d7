package shop;

public class Label {
  public static String of(String name) {
    return org.apache.commons.lang3.StringUtils.capitalize(name);
  }
}
