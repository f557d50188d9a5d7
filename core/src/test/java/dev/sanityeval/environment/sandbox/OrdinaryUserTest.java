package dev.sanityeval.environment.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.environment.sandbox.bubblewrap.BubblewrapTest;
import dev.sanityeval.testing.OrdinaryUser;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.Project;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs the tests that depend on who runs them again, as a user other than root. */
@Tag("slow")
@Timeout(900)
class OrdinaryUserTest {
  @Test
  void theSandboxAndTheGraderWorkWithoutRoot(@TempDir Path temp) throws Exception {
    Project project = new Project(temp);
    Outcome outcome = OrdinaryUser.run(project, getClass().getName());
    assertThat(outcome.exits(0).out()).containsPattern("[1-9]\\d+ succeeded, 0 did not");
  }

  public static void main(String[] args) {
    SummaryGeneratingListener results = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(
                    DiscoverySelectors.selectClass(BubblewrapTest.class),
                    DiscoverySelectors.selectClass("dev.sanityeval.grading.tests.GradingTest"),
                    DiscoverySelectors.selectClass("dev.sanityeval.environment.sandbox.LeaksTest"))
                .build(),
            results);
    results.getSummary().printFailuresTo(new PrintWriter(System.out, true, UTF_8), 5);
    System.out.printf(
        "%d succeeded, %d did not%n",
        results.getSummary().getTestsSucceededCount(), results.getSummary().getTotalFailureCount());
  }
}
