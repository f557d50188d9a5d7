package dev.sanityeval.domain.trial;

import dev.sanityeval.support.io.Redactor;
import java.util.List;

/** The hosts that a trial was allowed, and the first few that it asked the proxy for. */
public record HostAccess(List<String> allowed, List<String> reached, List<String> refused) {
  public HostAccess redacted(Redactor redactor) {
    return new HostAccess(
        allowed,
        reached.stream().map(redactor::redact).toList(),
        refused.stream().map(redactor::redact).toList());
  }
}
