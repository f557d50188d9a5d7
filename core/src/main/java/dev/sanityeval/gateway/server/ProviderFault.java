package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.ApiError;
import java.util.Optional;

/**
 * Why a model call failed.
 *
 * @param httpStatus the error status that the provider answered with; empty if it sent none
 * @param what completes a sentence whose subject is the provider
 * @param evidence the log of the trial that shows the failure, with a line number if there is one
 */
public record ProviderFault(
    ApiError.Kind kind, Optional<Integer> httpStatus, String what, String evidence) {}
