package dev.sanityeval.agent;

import dev.sanityeval.gateway.DirectLine;
import dev.sanityeval.gateway.Fault;
import dev.sanityeval.gateway.Traffic;
import dev.sanityeval.model.ApiError;
import dev.sanityeval.model.Completion;
import dev.sanityeval.model.Message;
import dev.sanityeval.model.ToolCall;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.toolchain.Kit;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One attempt of the native agent: asks the model, has its calls carried out, and asks again. */
final class Loop {
  private static final String SYSTEM =
      """
      You are a software engineer who works through the tools given, in a Linux sandbox with no network. \
      Look before you change anything, and check your work. When a call fails, read the error and find \
      another way. A turn with no tool call ends your work, and its text is your answer.\
      """;

  private static final String SHORTENED =
      "HARNESS: the conversation was shortened to fit the context window";

  /** How often in a row a model is asked to go on after an answer that broke off. */
  private static final int MOST_NUDGES = 3;

  private final Stage stage;
  private final Kit kit;
  private final Allotment time;
  private final Dispatcher dispatcher;
  private String answer = "";
  private int turns;
  private long providerNanos;

  Loop(Stage stage, Kit kit, Allotment time) {
    this.stage = stage;
    this.kit = kit;
    this.time = time;
    dispatcher = new Dispatcher(stage, kit, time, this::converse);
  }

  Recap recap() {
    return new Recap(
        stage.setup().model().redactor().withoutPlainWords().redact(answer),
        turns,
        Duration.ofNanos(providerNanos),
        dispatcher.toolTime());
  }

  /** Returns once the model has ended a turn with no call. */
  void run(String prompt) throws IOException, Stopped {
    converse(new Dispatcher.Actor(stage.warden().role(), 0), prompt);
  }

  private String converse(Dispatcher.Actor actor, String prompt) throws IOException, Stopped {
    Conversation conversation =
        new Conversation(
            stage.setup().model().options(),
            stage.setup().contextWindow(),
            instructions(actor),
            dispatcher.toolsFor(actor).stream().map(Tool::spec).toList(),
            prompt);
    int nudges = 0;
    while (true) {
      Completion said = ask(conversation);
      answer = actor.depth() == 0 ? said.text() : answer;
      if (!said.text().isBlank()) {
        stage.say(actor.tag() + said.text().strip());
      }
      if (said.stop() == Completion.Stop.REFUSED) {
        stage.say("HARNESS: the answer ended in a refusal");
        return said.text();
      } else if (!said.calls().isEmpty()) {
        List<Message.Result> results = new ArrayList<>();
        for (ToolCall call : said.calls()) {
          time.check();
          results.add(dispatcher.carryOut(call, actor, conversation.room()));
        }
        conversation.add(results);
        nudges = 0;
      } else if (said.stop() == Completion.Stop.FINISHED || ++nudges > MOST_NUDGES) {
        return said.text();
      } else {
        String nudge =
            said.stop() == Completion.Stop.CUT_OFF
                ? "Your answer reached the output limit and was cut off. Go on, in smaller steps."
                : "Your tool call was malformed and did not run. Call the tool again, with valid JSON arguments.";
        stage.say("HARNESS: " + nudge);
        conversation.add(nudge);
      }
    }
  }

  private String instructions(Dispatcher.Actor actor) {
    List<String> lines = new ArrayList<>(List.of(SYSTEM));
    lines.add("The workspace is " + stage.sandbox().locate(Sandbox.WORKSPACE) + ".");
    if (!stage.warden().isOpen()) {
      lines.add("A policy may block a call. You are then told why; do not try to get around it.");
    }
    if (actor.role() != null) {
      lines.add("Your role is " + actor.role() + ".");
    }
    if (actor.depth() > 0) {
      lines.add(
          "Another agent gave you this job, and sees only your answer. The toolchain is "
              + kit.version()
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

  private Completion ask(Conversation conversation) throws IOException, Stopped {
    if (conversation.fit()) {
      stage.say(SHORTENED);
    }
    while (true) {
      time.check();
      long began = System.nanoTime();
      Optional<DirectLine.Heard> heard = stage.line().ask(conversation.question(), time::isUsedUp);
      providerNanos += System.nanoTime() - began;
      if (heard.isPresent()) {
        turns++;
        conversation.add(heard.get().completion(), heard.get().tokens());
        return heard.get().completion();
      }
      time.check();
      Traffic traffic = stage.line().traffic(Duration.ZERO);
      if (traffic.cutoff().isPresent()) {
        stage.say("HARNESS: " + traffic.cutoff().get().describe());
        throw new Stopped(Exit.Ending.HALTED);
      }
      stage.say(
          "HARNESS: the provider "
              + traffic.fault().map(Fault::what).orElse("gave no whole answer"));
      if (traffic.fault().filter(fault -> fault.kind() == ApiError.Kind.CONTEXT_OVERFLOW).isEmpty()
          || !conversation.overflowed()) {
        throw new Stopped(Exit.Ending.EXITED);
      }
      stage.say(SHORTENED);
    }
  }
}
