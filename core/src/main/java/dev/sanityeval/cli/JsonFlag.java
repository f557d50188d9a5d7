package dev.sanityeval.cli;

import picocli.CommandLine.Option;

/** {@code --json}, for commands that print data. */
final class JsonFlag {
  @Option(names = "--json", description = "Print JSON.")
  boolean on;
}
