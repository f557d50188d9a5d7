package dev.sanityeval.cli;

import picocli.CommandLine.Option;

/** {@code --json}, for commands that print data. */
final class JsonFlag {
  @Option(names = "--json", description = "Print JSON.")
  boolean on;

  /** Prints the value as JSON if the flag is set, and otherwise runs {@code asText}. */
  void print(Terminal terminal, Object value, Runnable asText) {
    if (on) {
      terminal.printJson(value);
    } else {
      asText.run();
    }
  }
}
