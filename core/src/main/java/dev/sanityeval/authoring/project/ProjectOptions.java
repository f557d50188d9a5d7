package dev.sanityeval.authoring.project;

import dev.sanityeval.domain.task.Service;
import dev.sanityeval.domain.task.TestReportFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user says about a project, in place of what would be detected. What was not given is
 * null or empty.
 *
 * @param test the test command, as a shell would read it
 * @param runtimes a version for each name
 */
public record ProjectOptions(
    @Nullable String test,
    @Nullable String language,
    @Nullable TestReportFormat report,
    @Nullable String reportFile,
    @Nullable String setup,
    List<String> setupOutputs,
    Map<String, String> runtimes,
    Map<String, String> variables,
    List<Service> services) {}
