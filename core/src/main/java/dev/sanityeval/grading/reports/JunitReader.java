package dev.sanityeval.grading.reports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.support.errors.Wording;
import java.io.StringReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** JUnit XML, from a file or from among the lines that the command printed. */
public final class JunitReader implements TestReportReader {
  public static final int MAX_BYTES = 16 << 20;

  private final TestReport report;
  private final @Nullable Supplier<byte[]> file;
  private final StringBuilder printed = new StringBuilder();

  JunitReader(TestReport report, @Nullable Supplier<byte[]> file) {
    this.report = report;
    this.file = file;
  }

  @Override
  public String read(String line) {
    if (file == null && printed.length() < MAX_BYTES) {
      printed.append(line).append('\n');
    }
    return line + "\n";
  }

  @Override
  public void finish(ExitStatus exit) {
    String text = file == null ? printed.toString() : new String(file.get(), UTF_8);
    int start = text.indexOf("<testsuite");
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
    // Runners copy test output into the report, control characters and all, which XML forbids.
    String xml =
        text.substring(Math.max(start, 0)).replaceAll("[\\x00-\\x08\\x0B\\x0C\\x0E-\\x1F]", "");
    try {
      report.finish(start >= 0 && parse(factory.createXMLStreamReader(new StringReader(xml))));
    } catch (XMLStreamException _) {
      report.finish(false);
    }
  }

  /** Reads to the end of the root element, and so ignores whatever was printed after it. */
  private boolean parse(XMLStreamReader xml) throws XMLStreamException {
    Deque<String> suites = new ArrayDeque<>();
    while (xml.hasNext()) {
      int event = xml.next();
      if (event == XMLStreamConstants.START_ELEMENT && xml.getLocalName().equals("testcase")) {
        testCase(xml, suites);
      } else if (event == XMLStreamConstants.START_ELEMENT) {
        suites.addLast(xml.getLocalName().equals("testsuite") ? attribute(xml, "name") : "");
      } else if (event == XMLStreamConstants.END_ELEMENT) {
        suites.removeLast();
        if (suites.isEmpty()) {
          return true;
        }
      }
    }
    return false;
  }

  private void testCase(XMLStreamReader xml, Deque<String> suites) throws XMLStreamException {
    String sourceFile = attribute(xml, "file");
    String name = attribute(xml, "name");
    String group =
        Stream.concat(suites.stream(), Stream.of(attribute(xml, "classname")))
            // Node gives every test the class name "test".
            .filter(part -> !part.isEmpty() && !part.equals("test"))
            .distinct()
            .collect(joining(" > "));
    TestStatus status = TestStatus.PASSED;
    for (int depth = 1; depth > 0; ) {
      int event = xml.next();
      if (event == XMLStreamConstants.START_ELEMENT) {
        depth++;
        if (Set.of("failure", "error").contains(xml.getLocalName())) {
          status = TestStatus.FAILED;
        } else if (xml.getLocalName().equals("skipped") && status == TestStatus.PASSED) {
          status = TestStatus.SKIPPED;
        }
      } else if (event == XMLStreamConstants.END_ELEMENT) {
        depth--;
      }
    }
    report.add(sourceFile, group, name, status);
  }

  private static String attribute(XMLStreamReader xml, String name) {
    return Wording.shorten(requireNonNullElse(xml.getAttributeValue(null, name), ""), 500);
  }
}
