package dev.sanityeval.support.linux;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A seccomp program that refuses to give a file the setuid or the setgid bit. Calls whose mode it
 * cannot read appear to be missing: {@code openat2}, io_uring, and those of 32-bit programs.
 */
public final class SetuidFilter {
  // Classic BPF.
  private static final int LOAD = 0x20;
  private static final int EQUALS = 0x15;
  private static final int HAS_ANY_BIT = 0x45;
  private static final int RETURN = 0x06;

  // Offsets in struct seccomp_data.
  private static final int NUMBER = 0;
  private static final int ARCHITECTURE = 4;
  private static final int ARGUMENTS = 16;

  private static final int ALLOW = 0x7fff_0000;
  private static final int EPERM = 0x5_0001;
  private static final int ENOSYS = 0x5_0026;
  private static final int X32_CALL = 0x4000_0000;
  private static final int SETUID_OR_SETGID = 06000;
  private static final int O_CREAT_OR_TMPFILE = 020000100;

  private record Condition(int offset, int test, int value) {}

  private final ByteBuffer program = ByteBuffer.allocate(1 << 10).order(ByteOrder.LITTLE_ENDIAN);

  private SetuidFilter() {}

  /** Whether there is a program for this machine. */
  public static boolean isAvailable() {
    return Libc.AVAILABLE;
  }

  /** The program, as bubblewrap's {@code --seccomp} reads it. */
  public static byte[] compile() {
    SetuidFilter filter = new SetuidFilter();
    filter.add(LOAD, 0, 0, ARCHITECTURE);
    filter.add(EQUALS, 1, 0, Libc.ARM ? 0xC000_00B7 : 0xC000_003E);
    filter.add(RETURN, 0, 0, ENOSYS);
    filter.refuse(ENOSYS, new Condition(NUMBER, HAS_ANY_BIT, X32_CALL));
    filter.refuse(ENOSYS, call(Libc.Call.IO_URING_SETUP));
    filter.refuse(ENOSYS, call(Libc.Call.OPENAT2));
    filter.refuse(EPERM, call(Libc.Call.FCHMOD), setsBitIn(1));
    filter.refuse(EPERM, call(Libc.Call.FCHMODAT), setsBitIn(2));
    filter.refuse(EPERM, call(Libc.Call.FCHMODAT2), setsBitIn(2));
    filter.refuse(EPERM, call(Libc.Call.MKNODAT), setsBitIn(2));
    filter.refuse(EPERM, call(Libc.Call.OPENAT), createsBy(2), setsBitIn(3));
    if (!Libc.ARM) {
      filter.refuse(EPERM, call(Libc.Call.CHMOD), setsBitIn(1));
      filter.refuse(EPERM, call(Libc.Call.MKNOD), setsBitIn(1));
      filter.refuse(EPERM, call(Libc.Call.CREAT), setsBitIn(1));
      filter.refuse(EPERM, call(Libc.Call.OPEN), createsBy(1), setsBitIn(2));
    }
    filter.add(RETURN, 0, 0, ALLOW);
    return Arrays.copyOf(filter.program.array(), filter.program.position());
  }

  private static Condition call(Libc.Call call) {
    return new Condition(NUMBER, EQUALS, call.number);
  }

  private static Condition setsBitIn(int argument) {
    return new Condition(ARGUMENTS + 8 * argument, HAS_ANY_BIT, SETUID_OR_SETGID);
  }

  private static Condition createsBy(int argument) {
    return new Condition(ARGUMENTS + 8 * argument, HAS_ANY_BIT, O_CREAT_OR_TMPFILE);
  }

  /** A condition that does not hold jumps past the refusal. */
  private void refuse(int error, Condition... all) {
    for (int i = 0; i < all.length; i++) {
      add(LOAD, 0, 0, all[i].offset());
      add(all[i].test(), 0, 2 * (all.length - i) - 1, all[i].value());
    }
    add(RETURN, 0, 0, error);
  }

  private void add(int code, int skipIfTrue, int skipIfFalse, int value) {
    program.putShort((short) code).put((byte) skipIfTrue).put((byte) skipIfFalse).putInt(value);
  }
}
