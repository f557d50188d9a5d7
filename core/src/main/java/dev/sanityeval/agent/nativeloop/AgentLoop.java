package dev.sanityeval.agent.nativeloop;

import dev.sanityeval.agent.LoopStats;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.gateway.llm.ApiError;
import dev.sanityeval.gateway.llm.ChatMessage;
import dev.sanityeval.gateway.llm.Completion;
import dev.sanityeval.gateway.llm.ToolCall;
import dev.sanityeval.gateway.server.GatewayReport;
import dev.sanityeval.gateway.server.InProcessClient;
import dev.sanityeval.gateway.server.ProviderFault;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One attempt of the native agent: asks the model, has its calls carried out, and asks again. */
final class AgentLoop {
  private static final String SYSTEM =
      """
      You are a software engineer who works through the tools given, in a Linux sandbox with no network. \
      Look before you change anything, and check your work. When a call fails, read the error and find \
      another way. A turn with no tool call ends your work, and its text is your answer.\
      """;

  private static final String SHORTENED =
      "HARNESS: the conversation was shortened to fit the context window";

  /** How often in a row a model is asked to go on after an answer that broke off. */
  private static final int MAX_NUDGES = 3;

  private final LoopContext context;
  private final InstalledToolchain installed;
  private final AttemptDeadline time;
  private final ToolDispatcher dispatcher;
  private String answer = "";
  private int turns;
  private long providerNanos;

  AgentLoop(LoopContext context, InstalledToolchain installed, AttemptDeadline time) {
    this.context = context;
    this.installed = installed;
    this.time = time;
    dispatcher = new ToolDispatcher(context, installed, time, this::converse);
  }

  LoopStats loopStats() {
    return new LoopStats(
        context.setup().model().redactor().withoutPlainWords().redact(answer),
        turns,
        Duration.ofNanos(providerNanos),
        dispatcher.toolTime());
  }

  /** Returns once the model has ended a turn with no call. */
  void run(String prompt) throws IOException, AttemptAbortedException {
    converse(new ToolDispatcher.Actor(context.enforcer().role(), 0), prompt);
  }

  private String converse(ToolDispatcher.Actor actor, String prompt)
      throws IOException, AttemptAbortedException {
    ConversationHistory conversation =
        new ConversationHistory(
            context.setup().model().options(),
            context.setup().contextWindow(),
            instructions(actor),
            dispatcher.toolsFor(actor).stream().map(NativeTool::spec).toList(),
            prompt);
    int nudges = 0;
    while (true) {
      Completion said = ask(conversation);
      answer = actor.depth() == 0 ? said.text() : answer;
      if (!said.text().isBlank()) {
        context.say(actor.tag() + said.text().strip());
      }
      if (said.stop() == Completion.Stop.REFUSED) {
        context.say("HARNESS: the answer ended in a refusal");
        return said.text();
      } else if (!said.calls().isEmpty()) {
        List<ChatMessage.Result> results = new ArrayList<>();
        for (ToolCall call : said.calls()) {
          time.check();
          results.add(dispatcher.carryOut(call, actor, conversation.room()));
        }
        conversation.add(results);
        nudges = 0;
      } else if (said.stop() == Completion.Stop.FINISHED || ++nudges > MAX_NUDGES) {
        return said.text();
      } else {
        String nudge =
            said.stop() == Completion.Stop.CUT_OFF
                ? "Your answer reached the output limit and was cut off. Go on, in smaller steps."
                : "Your tool call was malformed and did not run. Call the tool again, with valid JSON arguments.";
        context.say("HARNESS: " + nudge);
        conversation.add(nudge);
      }
    }
  }

  private String instructions(ToolDispatcher.Actor actor) {
    List<String> lines = new ArrayList<>(List.of(SYSTEM));
    lines.add("The workspace is " + context.sandbox().locate(Sandbox.WORKSPACE) + ".");
    if (!context.enforcer().isOpen()) {
      lines.add("A policy may block a call. You are then told why; do not try to get around it.");
    }
    if (actor.role() != null) {
      lines.add("Your role is " + actor.role() + ".");
    }
    if (actor.depth() > 0) {
      lines.add(
          "Another agent gave you this job, and sees only your answer. The toolchain is "
              + installed.version()
              + ".");
    }
    List<String> roles = dispatcher.rolesFor(actor);
    if (!roles.isEmpty()) {
      lines.add(
          "With the Agent tool you can start these roles, which may be allowed what you are not: "
              + String.join(", ", roles)
              + ".");
    }
    return String.join("\n", lines);
  }

  private Completion ask(ConversationHistory conversation)
      throws IOException, AttemptAbortedException {
    if (conversation.fit()) {
      context.say(SHORTENED);
    }
    while (true) {
      time.check();
      long began = System.nanoTime();
      Optional<InProcessClient.Response> heard =
          context.client().ask(conversation.chatRequest(), time::isUsedUp);
      providerNanos += System.nanoTime() - began;
      if (heard.isPresent()) {
        turns++;
        conversation.add(heard.get().completion(), heard.get().tokens());
        return heard.get().completion();
      }
      time.check();
      GatewayReport gatewayReport = context.client().gatewayReport(Duration.ZERO);
      if (gatewayReport.cutoff().isPresent()) {
        context.say("HARNESS: " + gatewayReport.cutoff().get().describe());
        throw new AttemptAbortedException(ExitStatus.Reason.HALTED);
      }
      context.say(
          "HARNESS: the provider "
              + gatewayReport.fault().map(ProviderFault::what).orElse("gave no whole answer"));
      if (gatewayReport
              .fault()
              .filter(fault -> fault.kind() == ApiError.Kind.CONTEXT_OVERFLOW)
              .isEmpty()
          || !conversation.overflowed()) {
        throw new AttemptAbortedException(ExitStatus.Reason.EXITED);
      }
      context.say(SHORTENED);
    }
  }
}
