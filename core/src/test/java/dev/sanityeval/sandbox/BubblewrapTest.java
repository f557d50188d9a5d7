package dev.sanityeval.sandbox;

import java.io.IOException;

public class BubblewrapTest extends ConfinedContract {
  @Override
  Backend backend(Backends backends) throws IOException {
    return backends.bubblewrap();
  }
}
