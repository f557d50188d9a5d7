package junit.toolchain;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The command {@code junit}. It reports each test as it ends, so a hang costs only the rest. */
public final class Runner implements TestExecutionListener {
  private static final int MOST_FRAMES = 5;

  private final PrintStream out = System.out;
  private final PrintStream report;
  private TestPlan plan;
  private int passed;
  private int failed;

  private Runner(PrintStream report) {
    this.report = report;
  }

  public static void main(String[] arguments) throws IOException {
    String report = "/dev/null";
    boolean consume = false;
    for (String argument : arguments) {
      if (argument.startsWith("--report=")) {
        report = argument.substring("--report=".length());
      } else if (argument.equals("--consume-tests")) {
        consume = true;
      } else {
        System.err.println("Usage: junit");
        System.exit(2);
      }
    }
    // Apart, so that no class of the solution is taken for a test.
    Path classes = Files.createTempDirectory("classes");
    Path main = compile("src/main/java", classes.resolve("main"), classes.resolve("main"));
    Path tests = compile("src/test/java", classes.resolve("test"), main);
    if (consume) {
      for (String source : sources("src/test/java")) {
        Files.delete(Path.of(source));
      }
    }
    // This loader asks its parent first, so a solution cannot replace a library's class.
    URL[] path = {
      url(tests), url(Path.of("src/test/resources")), url(main), url(Path.of("src/main/resources"))
    };
    Thread.currentThread().setContextClassLoader(new URLClassLoader(path));
    System.exit(new Runner(new PrintStream(report, StandardCharsets.UTF_8)).run(tests) ? 0 : 1);
  }

  private static URL url(Path folder) throws IOException {
    return folder.toUri().toURL();
  }

  private static List<String> sources(String folder) throws IOException {
    if (!Files.isDirectory(Path.of(folder))) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(Path.of(folder))) {
      return files.map(Path::toString).filter(file -> file.endsWith(".java")).sorted().toList();
    }
  }

  private static Path compile(String folder, Path target, Path uses) throws IOException {
    Files.createDirectory(target);
    String path = System.getProperty("java.class.path") + File.pathSeparator + uses;
    List<String> words =
        new ArrayList<>(
            List.of(
                "-g",
                "-parameters",
                "-nowarn",
                "-proc:none",
                "-cp",
                path,
                "-d",
                target.toString()));
    if (words.addAll(sources(folder))
        && ToolProvider.getSystemJavaCompiler().run(null, null, null, words.toArray(String[]::new))
            != 0) {
      System.exit(1);
    }
    return target;
  }

  private boolean run(Path tests) {
    report.println("<testsuites>");
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(tests)))
                .configurationParameter(
                    "junit.jupiter.testmethod.order.default",
                    "org.junit.jupiter.api.MethodOrderer$MethodName")
                .build(),
            this);
    report.println("</testsuites>");
    out.printf("%d passed, %d failed%n", passed, failed);
    return failed == 0;
  }

  @Override
  public void testPlanExecutionStarted(TestPlan started) {
    plan = started;
  }

  @Override
  public void executionSkipped(TestIdentifier skipped, String reason) {
    Stream.concat(Stream.of(skipped), plan.getDescendants(skipped).stream())
        .filter(TestIdentifier::isTest)
        .forEach(test -> record(test, "skipped", "<skipped/>"));
  }

  @Override
  public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      failed++;
      record(test, "FAILED", "<failure/>");
      result.getThrowable().ifPresent(this::explain);
    } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      record(test, "skipped", "<skipped/>");
    } else if (test.isTest()) {
      passed++;
      record(test, "passed", "");
    }
  }

  private void record(TestIdentifier test, String word, String mark) {
    String owner =
        test.getSource().orElse(null) instanceof MethodSource method ? method.getClassName() : "";
    String name = test.getLegacyReportingName().replace("()", "");
    report.printf(
        "<testcase classname=\"%s\" name=\"%s\">%s</testcase>%n",
        escape(owner), escape(name), mark);
    out.println(word + " " + (owner.isEmpty() ? "" : owner + ".") + name);
  }

  private void explain(Throwable thrown) {
    out.println("  " + thrown.toString().replaceAll("\\s+", " "));
    Stream.of(thrown.getStackTrace())
        .filter(
            frame -> !frame.getClassName().matches("(java|jdk|junit|org\\.(junit|assertj))\\..*"))
        .limit(MOST_FRAMES)
        .forEach(frame -> out.println("    at " + frame));
    if (thrown.getCause() != null) {
      out.println("    caused by " + thrown.getCause());
    }
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;");
  }
}
