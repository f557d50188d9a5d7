package dev.sanityeval.grading.reports;

import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a runner reported. A name may come more than once, so each has a list of outcomes. */
public final class TestReport {
  private static final int MAX_TESTS = 50_000;
  private static final int MAX_NAME_LENGTH = 300;

  private final Map<TestId, List<TestStatus>> outcomes = new LinkedHashMap<>();
  private final String workspace;
  private int count;
  private boolean complete;

  /**
   * @param workspace removed from names, since it may differ between two runs
   */
  public TestReport(String workspace) {
    this.workspace = workspace + "/";
  }

  public void add(String suite, String group, String name, TestStatus status) {
    if (++count <= MAX_TESTS) {
      TestId id = new TestId(clean(suite), clean(group), clean(name));
      outcomes.computeIfAbsent(id, _ -> new ArrayList<>()).add(status);
    }
  }

  private String clean(String name) {
    return Wording.shorten(name.replace(workspace, ""), MAX_NAME_LENGTH);
  }

  /** Records whether the runner came to its own end, with no test left open. */
  void finish(boolean reachedEnd) {
    complete = reachedEnd && count <= MAX_TESTS;
  }

  public boolean isComplete() {
    return complete;
  }

  public Map<TestId, List<TestStatus>> outcomes() {
    return outcomes;
  }

  public List<TestStatus> of(TestId id) {
    return outcomes.getOrDefault(id, List.of());
  }

  public List<String> namesWith(TestStatus status) {
    return outcomes.keySet().stream()
        .filter(id -> of(id).contains(status))
        .map(TestId::name)
        .toList();
  }

  public Stream<TestStatus> all() {
    return outcomes.values().stream().flatMap(List::stream);
  }
}
