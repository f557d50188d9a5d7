package dev.sanityeval.authoring.project;

import static java.util.stream.Collectors.joining;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A range of versions as npm, pip, Poetry or Maven write it. What cannot be read limits nothing.
 *
 * @param origin the file or the tool that asks for it
 */
record RuntimeRange(String text, String origin) {
  private static final Pattern CLAUSE = Pattern.compile("([<>=!~^]*)\\s*v?(\\d[\\w.*-]*)");
  private static final Pattern INTERVAL =
      Pattern.compile("([\\[(])([^,\\])]*)(,?)([^\\])]*)([\\])])");

  boolean allows(Version version) {
    return Stream.of(asClauses().split("\\|+", -1))
        .anyMatch(choice ->
            CLAUSE
                .matcher(choice)
                .results()
                .allMatch(clause ->
                    Version.parse(clause.group(2))
                        .map(bound -> holds(version, clause.group(1), bound))
                        .orElse(true)));
  }

  private String asClauses() {
    if (!INTERVAL.matcher(text.strip()).lookingAt()) {
      return text.replaceAll("(\\S+) - (\\S+)", ">=$1 <=$2");
    }
    // Only a JDK is given in Maven's form, and there 1.8 is 8.
    return INTERVAL
        .matcher(text.replaceAll("(?<![\\d.])1\\.(\\d+)[\\d._-]*", "$1"))
        .results()
        .map(RuntimeRange::asClauses)
        .collect(joining("|"));
  }

  private static String asClauses(MatchResult interval) {
    if (interval.group(3).isEmpty()) {
      return interval.group(2);
    }
    return (interval.group(1).equals("[") ? ">=" : ">")
        + interval.group(2)
        + (interval.group(5).equals("]") ? " <=" : " <")
        + interval.group(4);
  }

  private static boolean holds(Version version, String operator, Version bound) {
    boolean within = version.isReleaseOf(bound);
    int order = version.compareTo(bound);
    return switch (operator) {
      case ">=" -> order >= 0;
      case ">" -> order > 0;
      case "<" -> order < 0;
      case "<=" -> order <= 0 || within;
      case "!=" -> !within;
      case "^" -> order >= 0 && version.isReleaseOf(bound.firstParts(bound.part(0) == 0 ? 2 : 1));
      case "~" -> order >= 0 && version.isReleaseOf(bound.firstParts(2));
      case "~=" -> order >= 0 && version.isReleaseOf(bound.firstParts(bound.parts().size() - 1));
      default -> within;
    };
  }
}
