package dev.sanityeval.gateway.trace;

import java.io.IOException;
import java.io.OutputStream;

/** Where a trial's agent and its gateway write. Everything written is redacted and size-limited. */
public interface TrialLogs {
  String AGENT_LOG = "agent.log";
  String GATEWAY_LOG = "gateway.log";

  /** A new log, which the caller closes. */
  OutputStream log(String name) throws IOException;

  /** A new trace, which the caller closes. */
  TraceWriter trace() throws IOException;
}
