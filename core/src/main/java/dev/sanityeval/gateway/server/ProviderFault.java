package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.ApiError;
import java.util.Optional;

/**
 * How a call to a model went wrong.
 *
 * @param httpStatus the error status that the provider answered with; empty if it sent none
 * @param what completes a sentence whose subject is the provider
 * @param evidence a file of the trial, and its line
 */
public record ProviderFault(
    ApiError.Kind kind, Optional<Integer> httpStatus, String what, String evidence) {}
