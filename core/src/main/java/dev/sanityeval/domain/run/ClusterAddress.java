package dev.sanityeval.domain.run;

import org.jspecify.annotations.Nullable;

/**
 * Where a run meets its workers. It holds no secret.
 *
 * @param id tells the run from all others on the server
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
