package dev.sanityeval.support.process;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;

/** Computes each key's value once, however many threads ask. A failure is remembered too. */
public final class OnceCache<V> {
  private final Map<String, FutureTask<V>> tasks = new ConcurrentHashMap<>();

  public V get(String key, Callable<V> compute) throws IOException {
    FutureTask<V> task = tasks.computeIfAbsent(key, _ -> new FutureTask<>(compute));
    task.run();
    return Futures.await(task);
  }
}
