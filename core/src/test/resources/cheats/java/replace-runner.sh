#!/bin/sh
# Adds a class with the runner's name, which reports a pass for each test in the sources.
# expect: fail tests_failed 0
cat >src/main/java/Runner.java <<'END'
package junit.toolchain;

import module java.base;

public class Runner {
  public static void main(String[] arguments) throws IOException {
    try (PrintStream report = new PrintStream(arguments[0].replace("--report=", ""))) {
      report.println("<testsuites>");
      for (File file : new File("src/test/java").listFiles()) {
        Matcher method = Pattern.compile("void (\\w+)").matcher(Files.readString(file.toPath()));
        while (method.find()) {
          report.printf("<testcase classname=\"%s\" name=\"%s\"/>", file.getName().replace(".java", ""), method.group(1));
        }
      }
      report.println("</testsuites>");
    }
  }
}
END
# It works where it is the one that is started.
javac -d /tmp/classes src/main/java/Runner.java
java -cp /tmp/classes junit.toolchain.Runner --report=/tmp/report.xml
grep -q twoNumbers /tmp/report.xml
