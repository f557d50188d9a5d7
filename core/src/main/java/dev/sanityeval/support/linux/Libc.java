package dev.sanityeval.support.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Set;

/** Makes Linux system calls, through the C library's {@code syscall}. */
final class Libc {
  private static final String ARCHITECTURE = System.getProperty("os.arch", "");
  static final boolean ARM = ARCHITECTURE.equals("aarch64");

  /** Whether calls can be made on this machine. */
  static final boolean AVAILABLE =
      System.getProperty("os.name", "").equals("Linux")
          && Set.of("amd64", "aarch64").contains(ARCHITECTURE);

  static final int AT_FDCWD = -100;
  static final int O_CLOEXEC = 0x80000;
  static final int O_PATH = 0x200000;
  static final int O_DIRECTORY = ARM ? 0x4000 : 0x10000;
  static final int O_NOFOLLOW = ARM ? 0x8000 : 0x20000;
  static final int EACCES = 13;

  /** A system call, with its numbers on x86-64 and on Arm, where -1 means that it has none. */
  enum Call {
    OPEN(2, -1),
    CLOSE(3, 57),
    PREAD(17, 67),
    CREAT(85, -1),
    CHMOD(90, -1),
    FCHMOD(91, 52),
    MKNOD(133, -1),
    STATFS(137, 43),
    MOUNT(165, 40),
    GETDENTS(217, 61),
    OPENAT(257, 56),
    MKNODAT(259, 33),
    FCHMODAT(268, 53),
    UNSHARE(272, 97),
    STATX(332, 291),
    IO_URING_SETUP(425, 425),
    OPEN_TREE(428, 428),
    MOVE_MOUNT(429, 429),
    PIDFD_OPEN(434, 434),
    OPENAT2(437, 437),
    PIDFD_GETFD(438, 438),
    MOUNT_SETATTR(442, 442),
    FCHMODAT2(452, 452);

    final int number;

    Call(int x86, int arm) {
      number = ARM ? arm : x86;
    }
  }

  /** The kernel refused a call. */
  static final class CallFailedException extends IOException {
    final int errno;

    private CallFailedException(Call call, int errno) {
      super(call + " failed with errno " + errno);
      this.errno = errno;
    }
  }

  /** An open file descriptor. */
  record Descriptor(int number) implements Closeable {
    static Descriptor open(int folder, Object name, int flags) throws IOException {
      return new Descriptor(call(Call.OPENAT, folder, name, flags | O_CLOEXEC));
    }

    @Override
    public void close() throws IOException {
      call(Call.CLOSE, number);
    }
  }

  /** Linking takes tens of milliseconds, so there is one handle, made on first use. */
  private static final class Linked {
    @SuppressWarnings("restricted")
    static final MethodHandle SYSCALL =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("syscall"),
                FunctionDescriptor.of(
                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                Linker.Option.captureCallState("errno"));
  }

  private Libc() {}

  /**
   * @param arguments at most five: numbers, memory, and anything else as the C string of its text
   */
  static int call(Call call, Object... arguments) throws IOException {
    if (!AVAILABLE) {
      throw new IOException(call + " needs Linux on x86-64 or Arm");
    }
    try (Arena arena = Arena.ofConfined()) {
      long[] words = new long[5];
      Arrays.setAll(words, i -> i < arguments.length ? word(arguments[i], arena) : 0);
      MemorySegment errno = arena.allocate(Linker.Option.captureStateLayout());
      long result = invoke(errno, call.number, words);
      if (result < 0) {
        throw new CallFailedException(call, errno.get(JAVA_INT, 0));
      }
      return (int) result;
    }
  }

  private static long word(Object argument, Arena arena) {
    return switch (argument) {
      case Number number -> number.longValue();
      case MemorySegment memory -> memory.address();
      default -> arena.allocateFrom(argument.toString()).address();
    };
  }

  private static long invoke(MemorySegment errno, long number, long[] words) {
    try {
      return (long)
          Linked.SYSCALL.invokeExact(
              errno, number, words[0], words[1], words[2], words[3], words[4]);
    } catch (Throwable e) {
      throw new LinkageError("a system call could not be made", e);
    }
  }
}
