package dev.sanityeval.diagnostics.triage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Finds the files that may be logs, a session at a time. It follows no link below a given path. */
record LogFinder(SessionHandler onSession, Consumer<IOException> onUnreadable) {
  static final String ENDINGS = ".jsonl, .ndjson, .json, .log and .txt";

  private static final Pattern LOG_NAME = Pattern.compile("(?is)[^.].*\\.(jsonl?|ndjson|log|txt)");
  private static final Set<String> SKIPPED_FOLDERS = Set.of(".git", "node_modules");

  interface SessionHandler {
    void accept(List<Path> files) throws IOException;
  }

  /** A path that lies in another of them is read once. */
  void visit(List<Path> given) throws IOException {
    Set<Path> all = Set.copyOf(given.stream().map(FileOps::real).toList());
    Set<Path> seen = new HashSet<>();
    for (Path path : given) {
      Path real = FileOps.real(path);
      boolean walkedTo = isBelow(real, all) && (isFolder(real) || isLog(real));
      if (seen.add(real) && !walkedTo) {
        if (Files.isDirectory(path)) {
          walk(path);
        } else {
          onSession.accept(List.of(path));
        }
      }
    }
  }

  private static boolean isBelow(Path path, Set<Path> folders) {
    Path parent = path.getParent();
    return parent != null && (folders.contains(parent) || isBelow(parent, folders));
  }

  private void walk(Path folder) throws IOException {
    // A trial holds the same calls twice, next to arbitrary files that its agent wrote.
    Path trace = folder.resolve(TraceWriter.FILE);
    Path agentLog = folder.resolve(TrialLogs.AGENT_LOG);
    if (isFile(agentLog) && (isFile(trace) || isFile(folder.resolve("validation.log")))) {
      onSession.accept(List.of(isFile(trace) && Files.size(trace) > 0 ? trace : agentLog));
      return;
    }
    // So does Harbor's folder for an agent.
    if (FileOps.name(folder).equals("agent") && isFile(folder.resolve("trajectory.json"))) {
      onSession.accept(
          children(folder).stream()
              .filter(file -> isLog(file) && FileOps.name(file).startsWith("trajectory"))
              .toList());
      return;
    }
    // The files at the top of a run's folder are results, not logs.
    boolean isRunFolder = RunStore.isRun(folder);
    for (Path child : children(folder)) {
      if (isLog(child) && !isRunFolder) {
        onSession.accept(withSubagents(child));
      } else if (isFolder(child)
          && !SKIPPED_FOLDERS.contains(FileOps.name(child))
          && !belongsToSession(child)) {
        walk(child);
      }
    }
  }

  /** Claude Code keeps a session's subagents and long outputs in a folder beside its file. */
  private static boolean belongsToSession(Path folder) {
    return isFile(folder.resolveSibling(FileOps.name(folder) + ".jsonl"))
        && (isFolder(folder.resolve("subagents")) || isFolder(folder.resolve("tool-results")));
  }

  private List<Path> withSubagents(Path file) {
    List<Path> files = new ArrayList<>(List.of(file));
    String name = FileOps.name(file);
    Path own = file.resolveSibling(name.substring(0, name.lastIndexOf('.')));
    if (name.endsWith(".jsonl") && isFolder(own)) {
      addLogs(own.resolve("subagents"), files);
    }
    return files;
  }

  private void addLogs(Path path, List<Path> files) {
    if (isFolder(path)) {
      children(path).forEach(child -> addLogs(child, files));
    } else if (isLog(path) && FileOps.name(path).endsWith(".jsonl")) {
      files.add(path);
    }
  }

  private List<Path> children(Path folder) {
    try {
      return FileOps.children(folder);
    } catch (IOException e) {
      onUnreadable.accept(e);
      return List.of();
    }
  }

  private static boolean isLog(Path path) {
    return LOG_NAME.matcher(FileOps.name(path)).matches() && isFile(path);
  }

  private static boolean isFile(Path path) {
    return Files.isRegularFile(path, NOFOLLOW_LINKS);
  }

  private static boolean isFolder(Path path) {
    return Files.isDirectory(path, NOFOLLOW_LINKS);
  }
}
