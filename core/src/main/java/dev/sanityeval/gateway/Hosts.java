package dev.sanityeval.gateway;

import dev.sanityeval.trace.Redactor;
import java.util.List;

/** The hosts that a trial was allowed, and the first few that it asked the proxy for. */
public record Hosts(List<String> allowed, List<String> reached, List<String> refused) {
  public Hosts redacted(Redactor redactor) {
    return new Hosts(
        allowed,
        reached.stream().map(redactor::redact).toList(),
        refused.stream().map(redactor::redact).toList());
  }
}
