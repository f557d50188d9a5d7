package dev.sanityeval.authoring.git;

import dev.sanityeval.domain.task.Service;
import dev.sanityeval.support.config.ShippedToml;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Names the likely cause in the output of a set-up or a test run. It explains, and decides nothing.
 */
final class FailureCauses {
  private record Cause(List<String> steps, String service, Pattern pattern, String advice) {}

  private static final List<Cause> CAUSES =
      ShippedToml.read(
          "project-failures.toml",
          root ->
              root.tables("cause").stream()
                  .map(table ->
                      new Cause(
                          table.texts("in"),
                          table.text("service").orElse(""),
                          Pattern.compile(table.requiredText("pattern")),
                          table.requiredText("advice")))
                  .toList());

  private FailureCauses() {}

  static Optional<String> ofSetup(String output) {
    return find("setup", output, List.of());
  }

  static Optional<String> ofTests(String output, List<Service> running) {
    return find("tests", output, running);
  }

  private static Optional<String> find(String step, String output, List<Service> running) {
    return CAUSES.stream()
        .filter(cause -> cause.steps().contains(step))
        .filter(
            cause -> running.stream().noneMatch(service -> service.name().equals(cause.service())))
        .filter(cause -> cause.pattern().matcher(output).find())
        .map(Cause::advice)
        .findFirst();
  }
}
