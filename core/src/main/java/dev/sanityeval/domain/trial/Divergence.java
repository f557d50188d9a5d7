package dev.sanityeval.domain.trial;

import dev.sanityeval.support.errors.FailureKind;

/**
 * Where an agent left its script or its recording, or else that it never answered. It fails the
 * case, whatever the assertions say.
 *
 * @param step as in the trace; one more than its last for what should have followed
 */
public record Divergence(FailureKind kind, int step, String message) {}
