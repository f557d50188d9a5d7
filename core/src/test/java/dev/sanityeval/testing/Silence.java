package dev.sanityeval.testing;

import dev.sanityeval.support.errors.Notices;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps notices out of the test output. */
public final class Silence implements Notices {
  public final List<String> said = new CopyOnWriteArrayList<>();

  @Override
  public void info(String message) {
    said.add(message);
  }

  @Override
  public void warn(String message) {
    said.add(message);
  }

  @Override
  public void detail(String message) {}
}
