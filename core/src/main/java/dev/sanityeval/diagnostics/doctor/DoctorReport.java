package dev.sanityeval.diagnostics.doctor;

import java.util.List;

/**
 * What {@code sanity doctor} found.
 *
 * @param ok whether no check failed
 * @param cleared the stale locks that {@code --fix} cleared first
 */
public record DoctorReport(
    int formatVersion, boolean ok, String folder, List<DoctorCheck> checks, List<String> cleared) {}
