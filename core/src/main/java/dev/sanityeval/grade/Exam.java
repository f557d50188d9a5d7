package dev.sanityeval.grade;

import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Kit;
import java.time.Duration;

/**
 * A task with all that it takes to run its tests.
 *
 * @param timeout for one run of the tests
 */
public record Exam(TaskContent content, Kit kit, Duration timeout) {}
