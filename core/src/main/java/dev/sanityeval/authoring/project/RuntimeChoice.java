package dev.sanityeval.authoring.project;

/**
 * The conda-forge build that a task runs on.
 *
 * @param asked what the project or the user asks for, and where; empty if nobody does
 * @param exact whether the build is what was asked for
 */
public record RuntimeChoice(String name, String version, String asked, boolean exact) {
  public String describe() {
    if (asked.isEmpty()) {
      return name + " " + version;
    }
    return "%s %s (%s%s)".formatted(name, version, exact ? "" : "not exact: ", asked);
  }
}
