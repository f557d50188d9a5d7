package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.ApiError;

/**
 * How a call to a model went wrong.
 *
 * @param what completes a sentence whose subject is the provider
 * @param evidence a file of the trial, and its line
 */
public record ProviderFault(ApiError.Kind kind, String what, String evidence) {}
