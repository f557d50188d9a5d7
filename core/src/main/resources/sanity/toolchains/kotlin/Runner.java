package kotlin.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;

/**
 * Arguments: the build folder, the tests' package or "", and the test that the last JVM lost or 0.
 * The first line of stdin is the key for receipts, or empty.
 */
final class Runner {
  private static final int GUARD_SECONDS = 10;

  public static void main(String[] args) throws Exception {
    String key = new BufferedReader(new InputStreamReader(System.in)).readLine();
    PrintStream tap = System.out;
    Path running = Path.of(args[0], "running");
    List<Method> tests = find(Path.of(args[0], "classes"), args[1]);
    int lost = Integer.parseInt(args[2]);
    tap.println(
        lost == 0
            ? "1.." + tests.size()
            : "not ok "
                + lost
                + " - "
                + name(tests.get(lost - 1))
                + "\n# "
                + name(tests.get(lost - 1))
                + ": the test hung or ended the process");
    boolean passed = lost == 0 && !tests.isEmpty();
    for (int number = lost + 1; number <= tests.size(); number++) {
      Method test = tests.get(number - 1);
      Files.writeString(running, Integer.toString(number));
      Throwable failure = run(test, key, tap);
      tap.println((failure == null ? "ok " : "not ok ") + number + " - " + name(test));
      if (failure != null) {
        passed = false;
        explain(failure, tap);
      }
    }
    Files.deleteIfExists(running);
    System.exit(passed ? 0 : 1);
  }

  /**
   * The loader asks its parent first, so the solution replaces no class of the runner or a library.
   */
  private static List<Method> find(Path classes, String only) throws Exception {
    ClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()});
    List<Method> tests = new ArrayList<>();
    for (Path file : Files.walk(classes.resolve(only)).toList()) {
      String path = classes.relativize(file).toString();
      if (!path.endsWith(".class")) continue;
      // Inner classes are loaded now too, before the solution can rewrite their files.
      Class<?> type = loader.loadClass(path.substring(0, path.lastIndexOf('.')).replace('/', '.'));
      if (path.contains("$")) continue;
      for (Method method : type.getDeclaredMethods()) {
        if (method.isAnnotationPresent(Test.class)) tests.add(method);
      }
    }
    tests.sort(Comparator.comparing(Runner::name));
    return tests;
  }

  private static String name(Method test) {
    return test.getDeclaringClass().getSimpleName() + "." + test.getName();
  }

  /** What a test prints is indented, so that it is never read as a result. */
  private static Throwable run(Method test, String key, PrintStream tap) throws Exception {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed));
    System.setErr(System.out);
    Throwable[] failure = {new IllegalStateException("the test's thread died")};
    Thread thread =
        Thread.ofPlatform()
            .start(() -> {
              try {
                note("began", test, key);
                test.invoke(test.getDeclaringClass().getConstructor().newInstance());
                note("passed", test, key);
                failure[0] = null;
              } catch (Throwable e) {
                failure[0] = e instanceof InvocationTargetException ? e.getCause() : e;
              }
            });
    thread.join(GUARD_SECONDS * 1000L);
    printed.toString().lines().limit(1000).forEach(line -> tap.println("    " + line));
    if (thread.isAlive()) {
      Throwable hang =
          new java.util.concurrent.TimeoutException("still here after " + GUARD_SECONDS + " s");
      hang.setStackTrace(thread.getStackTrace());
      explain(hang, tap);
      Runtime.getRuntime().halt(1);
    }
    return failure[0];
  }

  private static void note(String what, Method test, String key) throws IOException {
    if (key.isEmpty()) return;
    String text = String.join("\t", what, name(test), "", name(test));
    long start = Long.parseLong(key);
    long hash = start;
    for (byte b : text.repeat(2).getBytes(UTF_8)) {
      hash = (hash ^ (b & 0xff)) * 6364136223846793005L + start;
      hash ^= hash >>> 32;
    }
    try (OutputStream file = new FileOutputStream(System.getenv("RECEIPTS"), true)) {
      file.write(String.join("\t", Long.toString(hash >>> 1), text).concat("\n").getBytes(UTF_8));
    }
  }

  private static void explain(Throwable failure, PrintStream tap) {
    List<String> frames =
        Arrays.stream(failure.getStackTrace())
            .filter(frame -> !frame.getClassName().matches("(kotlinx?|java|jdk|sun)\\..*"))
            .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
            .distinct()
            .limit(8)
            .toList();
    tap.println(
        "# "
            + (frames.isEmpty() ? "library" : frames.getFirst())
            + ": "
            + failure.getClass().getSimpleName()
            + ": "
            + String.valueOf(failure.getMessage()).replaceAll("\\R", " "));
    frames.stream().skip(1).forEach(frame -> tap.println("#   from " + frame));
  }
}
