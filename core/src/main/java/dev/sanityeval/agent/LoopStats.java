package dev.sanityeval.agent;

import java.time.Duration;

/**
 * What the native agent's loop knows of its own work, over all attempts.
 *
 * @param answer the text of the model's last turn in the last attempt, redacted
 * @param turns the model's answers, those to sub-agents too
 * @param providerTime from each request to the end of its answer, with retries
 * @param toolTime in the sandbox
 */
public record LoopStats(String answer, int turns, Duration providerTime, Duration toolTime) {}
