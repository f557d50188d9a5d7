package dev.sanityeval.grading.reports;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.sanityeval.domain.trial.NameShape;
import dev.sanityeval.domain.trial.TestStatus;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Finds the tests whose names change between runs of the reference, and finds them again in the
 * report of a solution. Only a value that the reference itself changed may differ, and each
 * expected test needs a result of its own.
 */
public final class VaryingNames {
  private record Shaped(TestId id, NameShape shape) {
    static Shaped of(TestId id) {
      return new Shaped(id, NameShape.of(id.suite() + "\0" + id.group() + "\0" + id.name()));
    }

    String text() {
      return shape.text();
    }

    /** Equal for two names that differ only in these values. */
    List<String> key(Collection<Integer> parts) {
      List<String> key = new ArrayList<>(shape.values());
      parts.stream().filter(part -> part < key.size()).forEach(part -> key.set(part, ""));
      key.add(text());
      return key;
    }
  }

  private record Result(TestId id, TestStatus status) {}

  private VaryingNames() {}

  /**
   * @param others the names in other runs of the reference
   * @param known what was found before
   */
  public static List<VaryingName> learn(
      TestReport reference, List<Set<TestId>> others, List<VaryingName> known) {
    Set<TestId> ids = reference.outcomes().keySet();
    Set<TestId> varying = new HashSet<>();
    Map<String, Set<Integer>> parts = new HashMap<>();
    ids.stream().filter(id -> NameShape.endsWithDuration(id.name())).forEach(varying::add);
    for (VaryingName name : known) {
      varying.add(name.id());
      parts.computeIfAbsent(Shaped.of(name.id()).text(), _ -> new TreeSet<>()).addAll(name.parts());
    }
    for (Set<TestId> other : others) {
      Map<String, List<Shaped>> before = byShape(other, id -> !ids.contains(id));
      byShape(before.isEmpty() ? Set.of() : ids, _ -> true)
          .forEach((text, all) -> {
            List<Shaped> changed = all.stream().filter(one -> !other.contains(one.id())).toList();
            List<Shaped> replaced = before.getOrDefault(text, List.of());
            if (!changed.isEmpty() && !replaced.isEmpty()) {
              parts.computeIfAbsent(text, _ -> new TreeSet<>()).addAll(parts(changed, replaced));
              // Where most of them changed, the rest were equal by chance.
              (2 * changed.size() > all.size() ? all : changed)
                  .forEach(one -> varying.add(one.id()));
            }
          });
    }
    List<VaryingName> names = new ArrayList<>();
    for (TestId id : ids.stream().filter(varying::contains).toList()) {
      List<Integer> own = List.copyOf(parts.getOrDefault(Shaped.of(id).text(), Set.of()));
      for (int i = 0; i < reference.of(id).size(); i++) {
        names.add(new VaryingName(id, i, reference.of(id).get(i) == TestStatus.SKIPPED, own));
      }
    }
    return names;
  }

  private static Map<String, List<Shaped>> byShape(Set<TestId> ids, Predicate<TestId> which) {
    return ids.stream().filter(which).map(Shaped::of).collect(groupingBy(Shaped::text));
  }

  /** The positions at which two lists of names of one shape have different values. */
  private static List<Integer> parts(List<Shaped> some, List<Shaped> others) {
    List<Integer> all =
        IntStream.range(0, some.getFirst().shape().values().size()).boxed().toList();
    List<Integer> differing =
        all.stream().filter(part -> !valuesAt(some, part).equals(valuesAt(others, part))).toList();
    // The same values may also come in other combinations.
    return keys(some, differing).equals(keys(others, differing)) ? differing : all;
  }

  private static Set<String> valuesAt(List<Shaped> names, int part) {
    return names.stream()
        .map(name -> name.shape().values())
        .map(values -> part < values.size() ? values.get(part) : "")
        .collect(toSet());
  }

  private static Set<List<String>> keys(List<Shaped> names, List<Integer> parts) {
    return names.stream().map(name -> name.key(parts)).collect(toSet());
  }

  /** Whether one of the names differs from one of the others only in values that may change. */
  public static boolean anyAlike(Collection<TestId> names, Collection<TestId> others) {
    if (names.isEmpty() || others.isEmpty()) {
      return false;
    }
    Set<String> shapes = others.stream().map(id -> Shaped.of(id).text()).collect(toSet());
    return names.stream().anyMatch(id -> shapes.contains(Shaped.of(id).text()));
  }

  /**
   * The report, with each test whose name varies under the name that it had with the reference.
   *
   * @param stable the names that the reference always has, which stand for no other test
   */
  public static TestReport rename(
      TestReport report, List<VaryingName> varying, Predicate<TestId> stable) {
    if (varying.isEmpty()) {
      return report;
    }
    Map<String, List<Integer>> parts = new HashMap<>();
    Map<List<String>, List<VaryingName>> expected = new LinkedHashMap<>();
    for (VaryingName name : varying) {
      Shaped shaped = Shaped.of(name.id());
      parts.put(shaped.text(), name.parts());
      expected.computeIfAbsent(shaped.key(name.parts()), _ -> new ArrayList<>()).add(name);
    }
    Map<TestId, List<TestStatus>> renamed = new LinkedHashMap<>();
    Map<List<String>, List<Result>> found = new HashMap<>();
    report
        .outcomes()
        .forEach((id, statuses) -> {
          List<String> key = List.of();
          if (!stable.test(id)) {
            Shaped shaped = Shaped.of(id);
            key = shaped.key(parts.getOrDefault(shaped.text(), List.of()));
          }
          if (expected.containsKey(key)) {
            List<Result> results = found.computeIfAbsent(key, _ -> new ArrayList<>());
            statuses.forEach(status -> results.add(new Result(id, status)));
          } else {
            renamed.put(id, statuses);
          }
        });
    expected.forEach((key, names) -> pair(names, found.getOrDefault(key, List.of()), renamed));
    return report.with(renamed);
  }

  /** Pairs tests that only their order tells apart. */
  private static void pair(
      List<VaryingName> names, List<Result> found, Map<TestId, List<TestStatus>> renamed) {
    List<TestId> open =
        names.stream().filter(name -> !name.skipped()).map(VaryingName::id).toList();
    int spareSkips = Math.min(names.size(), found.size()) - open.size();
    List<Result> results = new ArrayList<>();
    for (Result result : found) {
      if (result.status() != TestStatus.SKIPPED || spareSkips-- <= 0) {
        results.add(result);
      }
    }
    if (results.size() > open.size()) {
      // Any of them may be the added ones, and an added pass must hide nothing.
      results.sort(Comparator.comparing(result -> result.status() == TestStatus.PASSED));
      results = results.subList(0, open.size());
    }
    Map<TestId, Integer> unpaired = new HashMap<>();
    open.forEach(id -> unpaired.merge(id, 1, Integer::sum));
    Deque<Result> others = new ArrayDeque<>();
    for (Result result : results) {
      if (take(unpaired, result.id())) {
        renamed.computeIfAbsent(result.id(), _ -> new ArrayList<>(1)).add(result.status());
      } else {
        others.add(result);
      }
    }
    for (TestId id : open) {
      if (!others.isEmpty() && take(unpaired, id)) {
        renamed.computeIfAbsent(id, _ -> new ArrayList<>(1)).add(others.remove().status());
      }
    }
  }

  private static boolean take(Map<TestId, Integer> counts, TestId id) {
    int left = counts.getOrDefault(id, 0);
    if (left > 0) {
      counts.put(id, left - 1);
    }
    return left > 0;
  }
}
