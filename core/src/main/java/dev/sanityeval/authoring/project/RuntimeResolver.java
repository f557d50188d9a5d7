package dev.sanityeval.authoring.project;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.OnceCache;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Chooses the conda-forge build that is nearest to each runtime that a project asks for. */
public final class RuntimeResolver {
  private static final String FLAG = "--runtime";

  /** Lists the releases of a conda-forge package. */
  public interface Releases {
    List<String> of(String name) throws IOException;
  }

  private final List<RuntimeRule> rules = RuntimeRule.shipped();
  private final Map<String, String> chosenByUser = new TreeMap<>();
  private final Releases releases;
  private final OnceCache<List<Version>> known = new OnceCache<>();

  /**
   * @param chosenByUser a version for each name, which wins over the project's
   */
  public RuntimeResolver(Map<String, String> chosenByUser, Releases releases) {
    this.releases = releases;
    chosenByUser.forEach((name, version) -> this.chosenByUser.put(rule(name).name(), version));
  }

  private RuntimeRule rule(String typed) {
    String name = typed.strip().toLowerCase(Locale.ROOT);
    return rules.stream()
        .filter(rule -> rule.name().equals(name) || rule.aliases().contains(name))
        .findFirst()
        .orElseGet(() -> RuntimeRule.plain(name));
  }

  /**
   * @param names what the build tool needs, each before the runtimes that it limits
   * @throws InputException if conda-forge has no build that would do
   */
  List<RuntimeChoice> resolve(List<String> names, ProjectFiles project, Toolchain toolchain)
      throws IOException {
    Set<String> all = new LinkedHashSet<>(names);
    all.addAll(chosenByUser.keySet());
    List<RuntimeChoice> choices = new ArrayList<>();
    Map<String, List<RuntimeRange>> limits = new HashMap<>();
    for (String name : all) {
      RuntimeRule rule = rule(name);
      Optional<RuntimeChoice> choice =
          choose(rule, project, limits.getOrDefault(name, List.of()), pinnedBy(toolchain, name));
      if (choice.isPresent()) {
        choices.add(choice.get());
        Version version = Version.parse(choice.get().version()).orElseThrow();
        rule.limits().stream()
            .filter(limit -> limit.when().allows(version))
            .forEach(limit ->
                limits
                    .computeIfAbsent(limit.runtime(), _ -> new ArrayList<>())
                    .add(new RuntimeRange(limit.range(), name + " " + version)));
      }
    }
    return choices;
  }

  private static Optional<Version> pinnedBy(Toolchain toolchain, String name) {
    return toolchain.packages().wanted().stream()
        .filter(spec -> spec.startsWith(name + "="))
        .findFirst()
        .flatMap(spec -> Version.parse(spec.substring(name.length() + 1)));
  }

  private Optional<RuntimeChoice> choose(
      RuntimeRule rule, ProjectFiles project, List<RuntimeRange> limits, Optional<Version> usual)
      throws IOException {
    String typed = chosenByUser.get(rule.name());
    if (typed != null) {
      return Optional.of(nearest(rule, new RuntimeRange(typed, FLAG), List.of(), usual));
    }
    List<RuntimeRange> ranges = new ArrayList<>(rule.rangesIn(project));
    Optional<RuntimeRange> pin = rule.pinIn(project);
    if (rule.optional() && (ranges.isEmpty() || fitting(rule, ranges).isEmpty())) {
      return Optional.empty();
    }
    String asked =
        Stream.concat(pin.stream(), ranges.stream())
            .filter(_ -> !rule.optional())
            .limit(1)
            .map(RuntimeResolver::describe)
            .collect(joining());
    ranges.addAll(limits);
    Optional<Version> pinned = pin.flatMap(one -> Version.parse(one.text()));
    if (pinned.isPresent() && limits.stream().allMatch(limit -> limit.allows(pinned.get()))) {
      return Optional.of(nearest(rule, pin.orElseThrow(), ranges, usual));
    }
    Version version = preferred(rule, ranges, usual);
    return Optional.of(new RuntimeChoice(rule.name(), version.toString(), asked, pin.isEmpty()));
  }

  private static String describe(RuntimeRange range) {
    return range.origin() + " asks for " + Wording.shorten(Wording.oneLine(range.text()), 60);
  }

  private Version preferred(RuntimeRule rule, List<RuntimeRange> ranges, Optional<Version> usual)
      throws IOException {
    Optional<Version> installed = usual.filter(version -> allows(ranges, version));
    // A project that says nothing gets the toolchain's own build, which needs no second install.
    if (installed.isPresent() && (rule.preferred().isEmpty() || ranges.isEmpty())) {
      return installed.get();
    }
    List<Version> fitting = fitting(rule, ranges);
    for (Version series : rule.preferred()) {
      Optional<Version> found =
          Stream.concat(installed.stream(), fitting.reversed().stream())
              .filter(version -> version.isReleaseOf(series))
              .findFirst();
      if (found.isPresent()) {
        return found.get();
      }
    }
    if (fitting.isEmpty()) {
      throw missing(
          rule, ranges.stream().map(RuntimeResolver::describe).collect(joining(", and ")));
    }
    return fitting.getLast();
  }

  private RuntimeChoice nearest(
      RuntimeRule rule, RuntimeRange pin, List<RuntimeRange> ranges, Optional<Version> usual)
      throws IOException {
    Optional<Version> parsed = Version.parse(pin.text());
    if (parsed.isEmpty()) {
      throw missing(rule, describe(pin));
    }
    Version wanted = parsed.get();
    if (usual.isPresent() && usual.get().isReleaseOf(wanted)) {
      return new RuntimeChoice(rule.name(), usual.get().toString(), describe(pin), true);
    }
    List<Version> all = fitting(rule, List.of());
    List<Version> fitting = fitting(rule, ranges);
    boolean contradicts =
        fitting.stream().noneMatch(version -> version.partsInCommon(wanted) > 0)
            || all.stream()
                .anyMatch(version -> version.isReleaseOf(wanted) && !allows(ranges, version));
    List<Version> candidates = contradicts ? all : fitting;
    int most =
        candidates.stream().mapToInt(version -> version.partsInCommon(wanted)).max().orElse(0);
    boolean exact = most == wanted.parts().size();
    if ((most == 0 && all.stream().noneMatch(one -> one.compareTo(wanted) > 0))
        || (!exact && pin.origin().equals(FLAG))) {
      throw missing(rule, describe(pin));
    }
    List<Version> near =
        candidates.stream().filter(version -> version.partsInCommon(wanted) == most).toList();
    Version version =
        exact
            ? near.getLast()
            : near.stream()
                .filter(one -> one.compareTo(wanted) > 0)
                .findFirst()
                .orElse(near.getLast());
    return new RuntimeChoice(rule.name(), version.toString(), describe(pin), exact);
  }

  private static boolean allows(List<RuntimeRange> ranges, Version version) {
    return ranges.stream().allMatch(range -> range.allows(version));
  }

  /** Oldest first. */
  private List<Version> fitting(RuntimeRule rule, List<RuntimeRange> ranges) throws IOException {
    return known
        .get(
            rule.name(),
            () ->
                releases.of(rule.name()).stream()
                    .flatMap(text -> Version.parse(text).stream())
                    .sorted()
                    .toList())
        .stream()
        .filter(version -> allows(ranges, version))
        .toList();
  }

  private InputException missing(RuntimeRule rule, String asked) throws IOException {
    List<Version> all = fitting(rule, List.of());
    if (all.isEmpty()) {
      return new InputException(
          "%s, and conda-forge has no package %s. Check the name.".formatted(asked, rule.name()));
    }
    int parts = all.getLast().part(0) < 4 ? 2 : 1;
    List<String> series =
        all.reversed().stream()
            .map(version -> version.firstParts(parts).toString())
            .distinct()
            .toList();
    return new InputException(
        "%s, and conda-forge has no such %s. Choose one with --runtime %2$s=VERSION, such as %s."
            .formatted(asked, rule.name(), Wording.list(series, 8)));
  }
}
