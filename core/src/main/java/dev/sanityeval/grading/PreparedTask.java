package dev.sanityeval.grading;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import java.time.Duration;

/**
 * A task with all that it takes to run its tests.
 *
 * @param timeout for one run of the tests
 */
public record PreparedTask(TaskContent content, InstalledToolchain installed, Duration timeout) {}
