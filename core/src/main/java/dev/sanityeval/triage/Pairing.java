package dev.sanityeval.triage;

import dev.sanityeval.triage.Result.State;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.SequencedMap;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** Pairs the calls of one file with their results, and remembers only so many of them. */
final class Pairing {
  private static final int MOST_WAITING = 512;
  private static final int MOST_RUNNING = 64;

  interface Listener {
    void called(Call call);

    void ended(Call call, Result result);
  }

  private record Running(String id, Call call, String output) {}

  private final Listener listener;
  private final SequencedMap<String, Call> waiting = new LinkedHashMap<>();
  private final SequencedMap<String, Running> running = new LinkedHashMap<>();
  private final SequencedSet<String> scripts = new LinkedHashSet<>();
  private final SequencedSet<String> done = new LinkedHashSet<>();
  private @Nullable Dialect dialect;

  Pairing(Listener listener) {
    this.listener = listener;
  }

  /** That of the last record that was recognised. */
  @Nullable Dialect dialect() {
    return dialect;
  }

  void recognised(Dialect by) {
    dialect = by;
  }

  boolean isOf(Dialect other) {
    return other.equals(dialect);
  }

  boolean awaits(String id) {
    return waiting.containsKey(id);
  }

  boolean knows(String id) {
    return awaits(id) || done.contains(id);
  }

  void called(String id, Call call) {
    if (waiting.put(id, call) == null) {
      listener.called(call);
    }
    if (waiting.size() > MOST_WAITING) {
      scripts.remove(waiting.pollFirstEntry().getKey());
    }
  }

  /** Says that the call is a program, whose commands may be reported under ids of their own. */
  void isScript(String id) {
    scripts.add(id);
  }

  /** A result whose call is not in the file is dropped: without its command it cannot be judged. */
  void answered(String id, Result result) {
    Call call = waiting.remove(id);
    if (call != null) {
      scripts.remove(id);
      remember(id);
      finish(id, call, result);
    }
  }

  /** A call and its result from one record. */
  void whole(Call call, Result result) {
    listener.called(call);
    finish("", call, result);
  }

  /** A full account of a call, which the log may also give, or have given, in other records. */
  void ended(String id, Call call, Result result) {
    boolean wasRunning = running.values().removeIf(process -> process.id().equals(id));
    boolean counted = waiting.remove(id) != null || wasRunning;
    if (!counted && done.contains(id)) {
      return;
    }
    if (!counted && scripts.isEmpty()) {
      listener.called(call);
    } else if (!counted) {
      // A script's first command takes the script's place.
      running.remove(waiting.getOrDefault(scripts.getFirst(), call).polls());
      waiting.remove(scripts.removeFirst());
    }
    remember(id);
    listener.ended(call, result);
  }

  private void remember(String id) {
    done.add(id);
    if (done.size() > MOST_WAITING) {
      done.removeFirst();
    }
  }

  private void finish(String id, Call call, Result result) {
    Running process =
        call.polls().isEmpty() ? new Running(id, call, "") : running.remove(call.polls());
    if (process == null) {
      return;
    }
    Result sofar = process.output().isEmpty() ? result : result.after(process.output());
    if (result.state() != State.RUNNING) {
      listener.ended(process.call(), sofar);
      return;
    }
    running.put(
        result.process(), new Running(process.id(), process.call(), Result.ends(sofar.output())));
    if (running.size() > MOST_RUNNING) {
      running.pollFirstEntry();
    }
  }
}
