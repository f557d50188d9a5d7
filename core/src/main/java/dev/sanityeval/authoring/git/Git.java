package dev.sanityeval.authoring.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Futures;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.Processes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Runs git in one folder. Nothing is fetched, and no program runs that a repository names. */
record Git(
    Processes processes, Path program, Path folder, Map<String, String> variables, String shown) {

  record Output(int code, ByteBuffer out, String err) {
    String text() {
      return UTF_8.decode(out.duplicate()).toString();
    }

    /** The output of a command with {@code -z}. */
    List<String> records() {
      return Stream.of(text().split("\0")).filter(line -> !line.isEmpty()).toList();
    }
  }

  /**
   * @throws EnvironmentException if there is no git
   */
  static Git in(CommandContext context, Path folder) {
    ProcessEnvironment environment = context.environment();
    Path program =
        environment
            .findProgram("git")
            .orElseThrow(() ->
                new EnvironmentException(
                    FailureKind.GIT_MISSING, "git is not on PATH. Install it."));
    // The user's own settings say which repositories git trusts.
    Map<String, String> variables =
        environment.matching(Set.of("HOME", "XDG_CONFIG_HOME")::contains);
    variables.put("GIT_ALLOW_PROTOCOL", "");
    variables.put("GIT_NO_LAZY_FETCH", "1");
    variables.put("GIT_NO_REPLACE_OBJECTS", "1");
    return new Git(context.processes(), program, folder, variables, environment.show(folder));
  }

  Git in(Path other, Map<String, String> moreVariables) {
    Map<String, String> all = new HashMap<>(variables);
    all.putAll(moreVariables);
    return new Git(processes, program, other, all, shown);
  }

  /**
   * @throws InputException if git fails
   */
  Output read(String command, String... arguments) throws IOException {
    return feed("", command, arguments);
  }

  /** The same, with text for its stdin. */
  Output feed(String input, String command, String... arguments) throws IOException {
    Output output = run(input, command, arguments);
    if (output.code() != 0) {
      throw output.err().contains("promisor") ? incomplete() : unreadable(output);
    }
    return output;
  }

  String line(String command, String... arguments) throws IOException {
    return read(command, arguments).text().strip();
  }

  InputException incomplete() {
    return new InputException(
        shown, "lacks files of its history, as a partial clone does. Clone it without --filter.");
  }

  InputException unreadable(Output output) {
    return new InputException(
        shown + ": git cannot read it: " + Wording.shorten(Wording.oneLine(output.err()), 500));
  }

  /** Runs git. The command is split at spaces, and the arguments are passed as they are. */
  Output run(String input, String command, String... arguments) throws IOException {
    List<String> words =
        new ArrayList<>(
            List.of(program.toString(), "-C", folder.toString(), "-c", "core.fsmonitor=false"));
    Collections.addAll(words, command.split(" "));
    Collections.addAll(words, arguments);
    Process process = processes.start(words, variables);
    try (InputStream out = process.getInputStream()) {
      OutputStream in = process.getOutputStream();
      Future<Boolean> _ =
          Pipes.inBackground(
              "git-input",
              () -> {
                Pipes.copyAndClose(new ByteArrayInputStream(input.getBytes(UTF_8)), in, in);
                return true;
              });
      Future<String> err = Pipes.text(process.getErrorStream());
      ByteBuffer printed = ByteBuffer.wrap(out.readAllBytes());
      return new Output(process.waitFor(), printed, Futures.await(err));
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    } finally {
      Processes.kill(process);
      processes.checkCancelled();
    }
  }
}
