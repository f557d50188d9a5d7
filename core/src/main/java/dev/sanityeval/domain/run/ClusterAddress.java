package dev.sanityeval.domain.run;

import org.jspecify.annotations.Nullable;

/**
 * The Temporal server, queue and store through which a run reaches its workers. It has no secret.
 *
 * @param id identifies the run on the server
 * @param address of the Temporal server, as {@code HOST:PORT}
 * @param store null for the one that the workers name
 */
public record ClusterAddress(
    String id,
    String address,
    String namespace,
    String queue,
    boolean tls,
    @Nullable String store) {}
