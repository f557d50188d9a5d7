package dev.sanityeval.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.gateway.DirectLine;
import dev.sanityeval.policy.Warden;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.trace.Trace;
import java.io.IOException;
import java.io.OutputStream;

/** What all attempts of the native agent at one task share. */
record Stage(
    NativeAgent.Setup setup,
    Sandbox sandbox,
    DirectLine line,
    Warden warden,
    Trace trace,
    OutputStream log) {
  /** Adds to agent.log. */
  void say(String text) throws IOException {
    log.write((text + "\n").getBytes(UTF_8));
  }
}
