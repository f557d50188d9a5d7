package dev.sanityeval.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** The commands that {@code --help} and the manual show are ones that sanity takes. */
class ExamplesTest {
  private static final Pattern CALL =
      Pattern.compile("(?m)(?:^ *|<\\()(?:\\./)?sanity ((?:'[^']*'|[^\n#&>)])+)");
  private static final Pattern WORD = Pattern.compile("'[^']*'|\"[^\"]*\"|\\S+");
  private static final Pattern SHELL_BLOCK = Pattern.compile("(?s)```sh\n(.*?)```");

  @Test
  void everyCommandsHelpHasOneToThreeExamplesOfIt() {
    assertThat(withSubcommands(SanityCommand.parserFor()))
        .hasSizeGreaterThan(30)
        .allSatisfy(command -> {
          String name = command.getCommandSpec().qualifiedName();
          String help = command.getUsageMessage(CommandLine.Help.Ansi.OFF);
          String[] footer = command.getCommandSpec().usageMessage().footer();
          assertThat(help).as(name).contains("\n\nExamples:\n" + footer[0]);
          assertThat(help.lines()).as("%s, with no example wrapped", name).contains(footer);
          assertThat(calls(String.join("\n", footer)))
              .as(name)
              .hasSizeBetween(1, 3)
              .allSatisfy(call -> assertThat(commandOf(call)).startsWith(name));
        });
  }

  @ParameterizedTest
  @MethodSource
  void theManualsCommandsParse(String call) {
    assertThat(commandOf(call)).startsWith("sanity ");
  }

  static List<String> theManualsCommandsParse() throws IOException {
    List<String> calls = new ArrayList<>();
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      for (Path page : Stream.concat(Stream.of(Path.of("README.md")), docs.sorted()).toList()) {
        if (page.toString().endsWith(".md")) {
          SHELL_BLOCK
              .matcher(Files.readString(page))
              .results()
              .forEach(block -> calls.addAll(calls(block.group(1))));
        }
      }
    }
    return calls;
  }

  private static Stream<CommandLine> withSubcommands(CommandLine command) {
    return Stream.concat(
        Stream.of(command),
        command.getSubcommands().values().stream().flatMap(ExamplesTest::withSubcommands));
  }

  private static List<String> calls(String script) {
    return CALL.matcher(script.replace("\\\n", " ")).results().map(call -> call.group(1)).toList();
  }

  /** Throws at an unknown flag, a value of the wrong type, or a missing argument. */
  private static String commandOf(String call) {
    String[] words = WORD.matcher(call).results().map(MatchResult::group).toArray(String[]::new);
    return SanityCommand.parserFor(words)
        .parseArgs(words)
        .asCommandLineList()
        .getLast()
        .getCommandSpec()
        .qualifiedName();
  }
}
