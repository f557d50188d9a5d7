package dev.sanityeval.model;

import java.util.List;

/** All that one request asks of a model, in no protocol's terms. */
public record Question(
    ModelOptions options, String system, List<ToolSpec> tools, List<Message> messages) {}
