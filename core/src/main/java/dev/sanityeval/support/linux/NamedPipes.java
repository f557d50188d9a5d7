package dev.sanityeval.support.linux;

import java.io.IOException;
import java.nio.file.Path;

/** Makes a named pipe without starting a process. */
public final class NamedPipes {
  private static final int PRIVATE_PIPE = 0010600;

  private NamedPipes() {}

  /** Makes one that only its owner can open. False if that failed, or this is not Linux. */
  public static boolean tryToMake(Path pipe) {
    try {
      Libc.call(Libc.Call.MKNODAT, Libc.AT_FDCWD, pipe, PRIVATE_PIPE);
      return true;
    } catch (IOException _) {
      return false;
    }
  }
}
