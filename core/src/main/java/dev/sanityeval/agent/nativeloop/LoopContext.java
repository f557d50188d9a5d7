package dev.sanityeval.agent.nativeloop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.toolchain.TrialEnvironment;
import dev.sanityeval.gateway.policy.PolicyEnforcer;
import dev.sanityeval.gateway.server.InProcessClient;
import dev.sanityeval.gateway.trace.TraceWriter;
import java.io.IOException;
import java.io.OutputStream;

/** What all attempts of the native agent at one task share. */
record LoopContext(
    NativeAgent.Setup setup,
    TrialEnvironment environment,
    Sandbox sandbox,
    InProcessClient client,
    PolicyEnforcer enforcer,
    TraceWriter trace,
    OutputStream agentLog) {
  void log(String line) throws IOException {
    agentLog.write((line + "\n").getBytes(UTF_8));
  }
}
