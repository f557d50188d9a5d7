package dev.sanityeval.grading.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.trial.TestStatus;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VaryingNamesTest {
  /** A name that starts with ! fails, and one that starts with ? is skipped. */
  private static TestReport report(List<String> names) {
    TestReport report = new TestReport("/workspace");
    for (String name : names) {
      TestStatus status = name.startsWith("!") ? TestStatus.FAILED : TestStatus.PASSED;
      report.add(
          "",
          "",
          name.replaceFirst("^[!?]", ""),
          name.startsWith("?") ? TestStatus.SKIPPED : status);
    }
    return report;
  }

  /** Whether the solution passes every test that the reference passes. */
  private static boolean passes(List<String> reference, List<String> again, List<String> solution) {
    TestReport first = report(reference);
    List<VaryingName> varying =
        VaryingNames.learn(first, List.of(report(again).outcomes().keySet()), List.of());
    Set<TestId> stable = new HashSet<>(first.outcomes().keySet());
    varying.forEach(name -> stable.remove(name.id()));
    TestReport renamed = VaryingNames.rename(report(solution), varying, stable::contains);
    return first.outcomes().keySet().stream()
        .filter(id -> first.of(id).contains(TestStatus.PASSED))
        .allMatch(id -> renamed.of(id).equals(first.of(id)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          # The reference           | Its other run           | The solution            | Passes
          age in 2026               | age in 2025             | age in 2027             | true
          on Thu Dec 31             | on Fri Jan 1            | on Saturday February 2  | true
          seed123                   | seed-45678901           | seed7                   | true
          x=0.25                    | x=1                     | x=3.5e-7                | true
          f[<A at 0x7f3a1c>]        | f[<A at 0x55ab>]        | f[<A at 0x1>]           | true
          Box@1b6d3586              | Box@4554617c            | Box@74a14482            | true
          reads /tmp/tmp.AbXy/in    | reads /tmp/tmp.q0Zr/in  | reads /tmp/tmp.MNOP/in  | true
          {'a', 'b', 'c'}           | {'c', 'a', 'b'}         | {'b', 'c', 'a'}         | true
          sorts (12ms)              | sorts (12ms)            | sorts (1.5s)            | true
          n 1;?n 2;n 3              | n 4;?n 5;n 6            | n 7;?n 8;n 9            | true
          n 1;?n 2;n 3              | n 4;?n 5;n 6            | ?n 7;?n 8;n 9           | false
          case 1;case 2             | case 1;case 2           | case 1;case 3           | false
          [1, 2];[2, 1]             | [1, 2];[2, 1]           | [1, 2];[1, 2]           | false
          case 1 at 77;case 2 at 78 | case 1 at 5;case 2 at 6 | case 2 at 8;case 1 at 9 | true
          case 1 at 77;case 2 at 78 | case 1 at 5;case 2 at 6 | case 1 at 8;case 3 at 9 | false
          n 1;n 2;n 77              | n 1;n 2;n 88            | n 1;n 99;n 98           | false
          n 77                      | n 88                    | n 1;!n 2                | false
          n 77                      | n 88                    | n 77;?n 2               | false
          {'a', 'b'}                | {'b', 'a'}              | {'a', 'c'}              | false
          """)
  void onlyWhatTheReferenceItselfChangesMayDiffer(
      String reference, String again, String solution, boolean passes) {
    assertThat(passes(split(reference), split(again), split(solution))).isEqualTo(passes);
  }

  private static List<String> split(String names) {
    return List.of(names.split(";"));
  }

  private static List<String> names(int count, Random random) {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      names.add(
          switch (i % 4) {
            case 0 -> "fixed " + i;
            case 1 -> "rolls " + random.nextInt();
            case 2 -> "case %d at 0x%x".formatted(i, random.nextLong());
            default -> "finds " + new UUID(random.nextLong(), random.nextLong());
          });
    }
    Collections.shuffle(names, random);
    return names;
  }

  @Property(seed = "6", tries = 200)
  void aRightRunPassesAndOneWithATestFailedSkippedOrLeftOutNeverDoes(
      @ForAll @IntRange(min = 1, max = 16) int count, @ForAll long seed) {
    Random random = new Random(seed);
    List<String> reference = names(count, random);
    List<String> again = names(count, random);
    List<String> solution = names(count, random);
    assertThat(passes(reference, again, solution)).isTrue();
    String victim = solution.removeLast();
    assertThat(passes(reference, again, solution)).isFalse();
    solution.add((random.nextBoolean() ? "!" : "?") + victim);
    solution.addAll(List.of("rolls 1", "fixed 99", "case 99 at 0x1"));
    assertThat(passes(reference, again, solution)).isFalse();
  }
}
