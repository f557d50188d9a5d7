package dev.sanityeval.doctor;

import java.util.List;

/**
 * What {@code sanity doctor} found.
 *
 * @param ok whether no check failed
 * @param cleared the stale locks that {@code --fix} cleared first
 */
public record Checkup(
    int formatVersion, boolean ok, String folder, List<Check> checks, List<String> cleared) {}
