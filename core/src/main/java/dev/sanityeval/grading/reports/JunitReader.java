package dev.sanityeval.grading.reports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.reports.XmlTags.Tag;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Any number of JUnit XML documents, from files or from among the lines that the command printed. A
 * test counts once its element is closed, so a report that is cut off keeps the finished tests.
 */
final class JunitReader implements TestReportReader {
  private static final int MAX_DEPTH = 200;

  private final TestReport report;
  private final @Nullable ReportFiles files;
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final Deque<String> suites = new ArrayDeque<>();
  private int openRoots;
  private @Nullable Tag testCase;
  private TestStatus status = TestStatus.PASSED;
  private boolean afterDeclaration;
  private boolean sawDocument;
  private boolean cutShort;

  JunitReader(TestReport report, @Nullable ReportFiles files) {
    this.report = report;
    this.files = files;
  }

  @Override
  public String read(String line) {
    if (files == null) {
      printed.writeBytes(line.getBytes(UTF_8));
      printed.write('\n');
    }
    return line + "\n";
  }

  @Override
  public void finish(ExitStatus exit) {
    if (files == null) {
      parse(printed.toByteArray());
    } else {
      files.read(report, this::parse);
      if (!exit.succeeded() && files.progress() != null) {
        addUnreported(new ReportFiles(files.folder(), files.progress(), null), exit);
      }
    }
    report.finish(sawDocument && !cutShort);
  }

  /** Adds the tests that had ended before a hang or a crash kept them out of the report. */
  private void addUnreported(ReportFiles progress, ExitStatus exit) {
    TestReport noted = report.with(Map.of());
    new JunitReader(noted, progress).finish(exit);
    // Before Node 24, its own report does not say which file a test is in.
    Map<TestId, List<TestStatus>> ended = new LinkedHashMap<>();
    noted
        .outcomes()
        .forEach((id, statuses) -> {
          TestId withoutFile = new TestId("", id.group(), id.name());
          ended
              .computeIfAbsent(
                  report.of(withoutFile).isEmpty() ? id : withoutFile, _ -> new ArrayList<>())
              .addAll(statuses);
        });
    ended.forEach((id, statuses) -> {
      List<TestStatus> unreported = statuses.stream().skip(report.of(id).size()).toList();
      unreported.forEach(one -> report.add(id.suite(), id.group(), id.name(), one));
    });
    noted.refusal().ifPresent(report::refuse);
  }

  private void parse(byte[] text) {
    XmlTags tags = new XmlTags(text);
    for (Tag tag; report.refusal().isEmpty() && (tag = tags.next()) != null; ) {
      switch (tag.name()) {
        // It starts a new document only before a suite: a test may print one too.
        case "?xml" -> afterDeclaration = true;
        case "testsuites", "testsuite" -> suite(tag);
        case "testcase" -> testCase(tag);
        case "failure", "error" -> status = TestStatus.FAILED;
        case "skipped" -> status = status == TestStatus.FAILED ? status : TestStatus.SKIPPED;
        default -> {}
      }
      afterDeclaration &= tag.name().equals("?xml");
    }
    abandonSuites();
    cutShort |= openRoots > 0;
    openRoots = 0;
  }

  private void abandonSuites() {
    cutShort |= !suites.isEmpty() || testCase != null;
    suites.clear();
    testCase = null;
  }

  private void suite(Tag tag) {
    if (afterDeclaration) {
      abandonSuites();
    }
    sawDocument |= tag.opens();
    if (tag.opens() && tag.closes()) {
      return;
    }
    if (tag.name().equals("testsuites")) {
      openRoots = Math.max(0, openRoots + (tag.opens() ? 1 : -1));
    } else if (tag.closes()) {
      suites.pollLast();
    } else if (suites.size() < MAX_DEPTH) {
      suites.addLast(tag.attribute("name"));
    } else {
      report.refuse("the report's suites nest deeper than the limit of " + MAX_DEPTH);
    }
  }

  private void testCase(Tag tag) {
    if (tag.opens() && (openRoots > 0 || !suites.isEmpty())) {
      cutShort |= testCase != null;
      testCase = tag;
      status = TestStatus.PASSED;
    }
    if (tag.closes() && testCase != null) {
      String group =
          Stream.concat(suites.stream(), Stream.of(testCase.attribute("classname")))
              // Node gives every test the class name "test".
              .filter(part -> !part.isEmpty() && !part.equals("test"))
              .distinct()
              .collect(joining(" > "));
      report.add(testCase.attribute("file"), group, testCase.attribute("name"), status);
      testCase = null;
    }
  }
}
