package dev.sanityeval.authoring.project;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A version of numbers and dots. It may be partial, as 3.11 stands for any 3.11.x. */
record Version(List<Integer> parts) implements Comparable<Version> {
  private static final Pattern NUMBERS = Pattern.compile("\\d{1,9}(\\.\\d{1,9}){0,5}");

  /** The version that the text starts with. */
  static Optional<Version> parse(String text) {
    Matcher numbers = NUMBERS.matcher(text.strip().replaceFirst("^v", ""));
    return numbers.lookingAt()
        ? Optional.of(
            new Version(Stream.of(numbers.group().split("\\.")).map(Integer::valueOf).toList()))
        : Optional.empty();
  }

  int part(int index) {
    return index < parts.size() ? parts.get(index) : 0;
  }

  /** How many of the other's leading parts this has too. */
  int partsInCommon(Version other) {
    int count = 0;
    while (count < other.parts.size() && part(count) == other.part(count)) {
      count++;
    }
    return count;
  }

  boolean isReleaseOf(Version partial) {
    return partsInCommon(partial) == partial.parts.size();
  }

  Version firstParts(int count) {
    return new Version(parts.subList(0, Math.clamp(count, 1, parts.size())));
  }

  @Override
  public int compareTo(Version other) {
    for (int i = 0; i < Math.max(parts.size(), other.parts.size()); i++) {
      if (part(i) != other.part(i)) {
        return Integer.compare(part(i), other.part(i));
      }
    }
    return 0;
  }

  @Override
  public String toString() {
    return parts.stream().map(String::valueOf).collect(joining("."));
  }
}
