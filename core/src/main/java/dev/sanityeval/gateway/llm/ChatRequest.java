package dev.sanityeval.gateway.llm;

import java.util.List;

/** All that one request asks of a model, in no protocol's terms. */
public record ChatRequest(
    ModelOptions options, String system, List<ToolSpec> tools, List<ChatMessage> messages) {}
