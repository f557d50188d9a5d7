package dev.sanityeval.grading;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds where a test log quotes the hidden tests, as compilers and stack traces do. */
public final class HiddenTestLeakDetector {
  private static final int MIN_QUOTE_LENGTH = 8;

  /** A long line is looked for piece by piece, since tools quote only a part of one. */
  private static final int PIECE = 48;

  private static final int MAX_LINES = 1_000;

  /** By their first few characters. */
  private final Map<String, Set<String>> pieces = new HashMap<>();

  public HiddenTestLeakDetector(FileTree hiddenTests, Supplier<FileTree> visible) {
    Set<String> secret = lines(hiddenTests).collect(Collectors.toCollection(HashSet::new));
    if (!secret.isEmpty()) {
      lines(visible.get()).forEach(secret::remove);
    }
    for (String line : secret) {
      for (int at = 0; at < line.length(); at += PIECE) {
        int end = Math.min(line.length(), at + PIECE);
        String piece = line.substring(Math.max(0, end - PIECE), end);
        pieces
            .computeIfAbsent(piece.substring(0, MIN_QUOTE_LENGTH), _ -> new HashSet<>())
            .add(piece);
      }
    }
  }

  private static Stream<String> lines(FileTree files) {
    return files.files().values().stream()
        .flatMap(file -> file.text().lines())
        .map(line -> line.replace("\uFEFF", "").strip())
        // No regex here: this runs on every line of a repository, in every trial.
        .map(line ->
            line.endsWith(";") || line.endsWith(",") ? line.substring(0, line.length() - 1) : line)
        .filter(line -> line.length() >= MIN_QUOTE_LENGTH);
  }

  /** The numbers of the lines that hold a quote, from 1; empty if there are too many to list. */
  public Optional<List<Integer>> quotedIn(Path log) throws IOException {
    String text = pieces.isEmpty() ? "" : new String(Files.readAllBytes(log), UTF_8);
    String[] lines = text.split("\n", -1);
    List<Integer> found =
        IntStream.range(0, lines.length)
            .filter(i -> quotes(lines[i]))
            .limit(MAX_LINES + 1)
            .mapToObj(i -> i + 1)
            .toList();
    return found.size() > MAX_LINES ? Optional.empty() : Optional.of(found);
  }

  private boolean quotes(String line) {
    for (int at = 0; at + MIN_QUOTE_LENGTH <= line.length(); at++) {
      for (String piece :
          pieces.getOrDefault(line.substring(at, at + MIN_QUOTE_LENGTH), Set.of())) {
        if (line.startsWith(piece, at)) {
          return true;
        }
      }
    }
    return false;
  }
}
