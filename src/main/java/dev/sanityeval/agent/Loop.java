package dev.sanityeval.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import dev.sanityeval.trace.Redactor;
import dev.sanityeval.trace.Trace;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.databind.node.ObjectNode;

/** One attempt of the native agent: asks the model, runs what it calls, and asks again. */
final class Loop {
  private static final String SYSTEM =
      """
      You are a software engineer who works alone, through the tools given, in a Linux sandbox with no network. \
      Look before you change anything, and check your work. When a call fails, read the \
      error and find another way. A turn with no tool call ends your work, and its text is your answer.\
      """;

  /** How often in a row a model is asked to go on after an answer that broke off. */
  private static final int MOST_NUDGES = 3;

  /** What all attempts at a task share. */
  record Stage(
      NativeAgent.Setup setup, Sandbox sandbox, DirectLine line, Trace trace, OutputStream log) {}

  private final Stage stage;
  private final Allotment time;
  private final Redactor redactor;
  private final ToolBench bench;
  private final FileTools files;
  private String answer = "";
  private int turns;
  private long providerNanos;
  private long toolNanos;

  Loop(Stage stage, Kit kit, Allotment time) {
    this.stage = stage;
    this.time = time;
    redactor = stage.setup().model().redactor().withoutPlainWords();
    bench = new ToolBench(stage.sandbox(), kit, time, redactor);
    files = new FileTools(bench, redactor);
  }

  Recap recap() {
    return new Recap(
        redactor.redact(answer),
        turns,
        Duration.ofNanos(providerNanos),
        Duration.ofNanos(toolNanos));
  }

  /** Returns once the model has ended a turn with no call. */
  void run(String prompt) throws IOException, Stopped {
    List<Tool> tools = List.of(Tool.BASH, Tool.READ, Tool.WRITE, Tool.EDIT);
    Conversation conversation =
        new Conversation(
            stage.setup().model().options(),
            stage.setup().contextWindow(),
            SYSTEM + "\nThe workspace is " + stage.sandbox().locate(Sandbox.WORKSPACE) + ".",
            tools.stream().map(Tool::spec).toList(),
            prompt);
    int nudges = 0;
    while (true) {
      Completion said = ask(conversation);
      answer = said.text();
      if (said.stop() == Completion.Stop.REFUSED) {
        log("HARNESS: the answer ended in a refusal");
        return;
      } else if (!said.calls().isEmpty()) {
        List<Message.Result> results = new ArrayList<>();
        for (ToolCall call : said.calls()) {
          results.add(carryOut(call, tools, conversation.room()));
        }
        conversation.add(results);
        nudges = 0;
      } else if (said.stop() == Completion.Stop.FINISHED || ++nudges > MOST_NUDGES) {
        return;
      } else {
        String nudge =
            said.stop() == Completion.Stop.CUT_OFF
                ? "Your answer reached the output limit and was cut off. Go on, in smaller steps."
                : "Your tool call was malformed and did not run. Call the tool again, with valid JSON arguments.";
        log("HARNESS: " + nudge);
        conversation.add(nudge);
      }
    }
  }

  private Completion ask(Conversation conversation) throws IOException, Stopped {
    if (conversation.fit()) {
      log("HARNESS: the conversation was shortened to fit the context window");
    }
    while (true) {
      time.check();
      long began = System.nanoTime();
      Optional<DirectLine.Heard> heard = stage.line().ask(conversation.question(), time::isUsedUp);
      providerNanos += System.nanoTime() - began;
      if (heard.isPresent()) {
        turns++;
        Completion said = heard.get().completion();
        conversation.add(said, heard.get().tokens());
        if (!said.text().isBlank()) {
          log(said.text().strip());
        }
        return said;
      }
      time.check();
      Traffic traffic = stage.line().traffic(Duration.ZERO);
      if (traffic.cutoff().isPresent()) {
        log("HARNESS: " + traffic.cutoff().get().describe());
        throw new Stopped(Exit.Ending.HALTED);
      }
      log(
          "HARNESS: the provider "
              + traffic.fault().map(Fault::what).orElse("gave no whole answer"));
      if (traffic.fault().filter(fault -> fault.kind() == ApiError.Kind.CONTEXT_OVERFLOW).isEmpty()
          || !conversation.overflowed()) {
        throw new Stopped(Exit.Ending.EXITED);
      }
      log("HARNESS: the conversation was shortened to fit the context window");
    }
  }

  private Message.Result carryOut(ToolCall call, List<Tool> offered, int room)
      throws IOException, Stopped {
    String id = UUID.randomUUID().toString();
    stage.trace().called(id, call.name(), call.input());
    log("> " + call.name() + " " + call.input());
    ToolBench.Outcome outcome;
    long began = System.nanoTime();
    try {
      Tool tool = Tool.named(call.name(), offered);
      ObjectNode arguments = tool.arguments(call.input());
      outcome =
          switch (tool) {
            case BASH -> bench.bash(arguments, room);
            case READ -> new ToolBench.Outcome(files.read(arguments, room), false);
            case WRITE -> new ToolBench.Outcome(files.write(arguments), false);
            case EDIT -> new ToolBench.Outcome(files.edit(arguments), false);
            case AGENT -> throw new Misuse("There is no role to start.");
          };
    } catch (Misuse e) {
      outcome = new ToolBench.Outcome("Error: " + e.getMessage(), true);
    } finally {
      toolNanos += System.nanoTime() - began;
    }
    stage.trace().answered(id, outcome.output(), outcome.failed());
    log(outcome.output().stripTrailing().indent(2).stripTrailing());
    return new Message.Result(call, outcome.output(), outcome.failed());
  }

  private void log(String text) throws IOException {
    stage.log().write((text + "\n").getBytes(UTF_8));
  }
}
