package dev.sanityeval.gateway.server;

import dev.sanityeval.domain.trial.HostAccess;
import dev.sanityeval.gateway.llm.SyntheticResponse;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Redactor;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.eclipse.jetty.client.ContentSourceRequestContent;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;

/** One trial's proxy. It lets the allowed hosts through, and notes who was asked for. */
final class EgressProxy {
  private static final int MAX_HOSTS = 20;
  private static final Duration MAX_SILENCE_LENGTH = Duration.ofMinutes(10);

  private final List<HostPattern> allowed;
  private final HttpClients.Line line;
  private final GatewayLog log;
  private final Set<String> reached = new LinkedHashSet<>();
  private final Set<String> refused = new LinkedHashSet<>();

  EgressProxy(List<HostPattern> allowed, HttpClients.Line line, GatewayLog log) {
    this.allowed = allowed;
    this.line = line;
    this.log = log;
  }

  /** Decides, and if the answer is no, gives it. */
  boolean admits(String host, int port, Response response) throws IOException {
    boolean admitted = allowed.stream().anyMatch(pattern -> pattern.matches(host, port));
    // As allow_hosts would name it.
    String name =
        Wording.shorten(host.replaceAll("[^\\w.:\\[\\]-]", "?"), 100)
            + (port == 80 || port == 443 ? "" : ":" + port);
    note(admitted ? reached : refused, name);
    log.add(
        (admitted ? "allowed " : "refused ")
            + name
            + (admitted ? "" : ", which is not in allow_hosts"));
    if (!admitted) {
      answer(
          response, 403, "sanity refused " + name + ", which is not in this agent's allow_hosts.");
    }
    return admitted;
  }

  private synchronized void note(Set<String> hosts, String name) {
    if (hosts.size() < MAX_HOSTS) {
      hosts.add(name);
    }
  }

  /**
   * Passes on a request that is not encrypted. Redirects go back to the agent, to be decided anew.
   */
  void forward(Request request, Response response) throws IOException {
    UpstreamResponse reply;
    try {
      boolean hasBody =
          request.getLength() > 0 || request.getHeaders().contains("transfer-encoding");
      reply =
          line.send(
              request.getMethod(),
              request.getHttpURI().toURI(),
              request.getHeaders(),
              hasBody
                  ? new ContentSourceRequestContent(
                      request, request.getHeaders().get("content-type"))
                  : null,
              MAX_SILENCE_LENGTH);
    } catch (IOException | IllegalArgumentException e) {
      String why =
          request.getHttpURI().getHost() + " could not be reached (" + e.getMessage() + ")";
      log.add(why);
      answer(response, 502, why + ".");
      return;
    }
    reply.sendTo(response, Redactor.NONE);
  }

  static void answer(Response response, int status, String text) throws IOException {
    UpstreamResponse.of(new SyntheticResponse(status, "text/plain", text + "\n"))
        .sendTo(response, Redactor.NONE);
  }

  synchronized HostAccess hosts() {
    return new HostAccess(
        allowed.stream().map(HostPattern::toString).toList(),
        List.copyOf(reached),
        List.copyOf(refused));
  }
}
