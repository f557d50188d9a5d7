package dev.sanityeval.grading.reports;

import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a runner reported. A name may come more than once, so each has a list of outcomes. */
public final class TestReport {
  private final Map<TestId, List<TestStatus>> outcomes = new LinkedHashMap<>();
  private final String workspace;
  private final ReportStream stream;
  private int count;
  private long nameLengths;
  private boolean complete;
  private volatile @Nullable String refusal;

  /**
   * @param workspace removed from names, since it may differ between two runs
   */
  public TestReport(String workspace) {
    this(workspace, ReportStream.UNKNOWN);
  }

  TestReport(String workspace, ReportStream stream) {
    this.workspace = workspace;
    this.stream = stream;
  }

  /** Past one of the {@link ReportLimits} it adds nothing, and the report is refused. */
  public void add(String suite, String group, String name, TestStatus status) {
    if (refusal != null) {
      return;
    }
    int length = suite.length() + group.length() + name.length();
    nameLengths += length;
    if (++count > ReportLimits.MAX_TESTS) {
      refuse(ReportLimits.TOO_MANY_TESTS);
    } else if (length > ReportLimits.MAX_NAME_LENGTH) {
      refuse(ReportLimits.nameTooLong(Wording.oneLine(Wording.shorten(name, 60))));
    } else if (nameLengths > ReportLimits.MAX_REPORT_BYTES) {
      refuse(ReportLimits.NAMES_TOO_LONG);
    } else {
      TestId id = new TestId(clean(suite), clean(group), clean(name));
      outcomes.computeIfAbsent(id, _ -> new ArrayList<>(1)).add(status);
    }
  }

  private String clean(String name) {
    return name.contains(workspace) ? name.replace(workspace + "/", "") : name;
  }

  /** Records the first limit that the report went past. */
  public void refuse(String reason) {
    if (refusal == null) {
      refusal = reason;
    }
  }

  /** The limit that the report went past. Any thread may ask. */
  public Optional<String> refusal() {
    return Optional.ofNullable(refusal);
  }

  /** Records whether the runner came to its own end, with no test left open. */
  void finish(boolean reachedEnd) {
    complete = reachedEnd;
  }

  public boolean isComplete() {
    return complete && refusal == null;
  }

  /** The stream that it was read from. */
  public ReportStream stream() {
    return stream;
  }

  /** The same report with other outcomes. */
  public TestReport with(Map<TestId, List<TestStatus>> others) {
    TestReport copy = new TestReport(workspace, stream);
    copy.outcomes.putAll(others);
    copy.complete = complete;
    copy.refusal = refusal;
    return copy;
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
