package dev.sanityeval.agent;

import dev.sanityeval.support.config.AgentCapabilities;
import org.jspecify.annotations.Nullable;

/** An agent and its model as the user asked for them. A value that was not given is null. */
public record AgentSelection(
    String agent,
    @Nullable String model,
    @Nullable String reasoning,
    @Nullable String provider,
    AgentCapabilities capabilities) {}
