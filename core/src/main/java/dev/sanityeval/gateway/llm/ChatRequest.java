package dev.sanityeval.gateway.llm;

import java.util.List;

/** A request to a model, independent of any API. */
public record ChatRequest(
    ModelOptions options, String system, List<ToolSpec> tools, List<ChatMessage> messages) {}
