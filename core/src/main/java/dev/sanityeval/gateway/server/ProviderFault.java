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
    ApiError.Kind kind, Optional<Integer> httpStatus, String what, String evidence, Probe probe) {
  /** What became of a plain request of the harness's own to the same model. */
  public enum Probe {
    NOT_SENT,
    FAILED,
    ANSWERED,
    /** It was answered, and so was the failed request when it was sent again. */
    REPEAT_ANSWERED
  }

  public ProviderFault(
      ApiError.Kind kind, Optional<Integer> httpStatus, String what, String evidence) {
    this(kind, httpStatus, what, evidence, Probe.NOT_SENT);
  }

  public ProviderFault with(Probe result) {
    return new ProviderFault(kind, httpStatus, what, evidence, result);
  }

  /** Whether the provider is at fault, and not the request. With no probe, the kind decides. */
  public boolean isProviders() {
    return probe == Probe.NOT_SENT ? kind.isProviderFault() : probe != Probe.ANSWERED;
  }
}
