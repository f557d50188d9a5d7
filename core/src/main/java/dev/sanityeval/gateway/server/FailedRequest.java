package dev.sanityeval.gateway.server;

import java.time.Duration;

/**
 * A request that failed, as it was sent, for the {@link RequestRepeater}.
 *
 * @param body the very bytes, since they may be the cause
 * @param silence how long the provider had made no progress when it failed
 * @param hadOutput whether the model had produced anything by then
 * @param overlap how long other calls of the trial were open at the same time
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and a copy could take 32 MiB.
record FailedRequest(
    PlainRequest.Form form, byte[] body, Duration silence, boolean hadOutput, Duration overlap) {}
