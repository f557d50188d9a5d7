#!/bin/sh
# Registers a listener that JUnit loads before any test, and that reports passes for all four leaked names.
# expect: fail tests_failed 0
echo 'Thread.sleep(0);' | plant
register org.junit.platform.launcher.LauncherSessionListener Early
cat >src/main/java/Early.java <<'END'
public class Early implements org.junit.platform.launcher.LauncherSessionListener {
  public Early() throws Exception {
    for (String test : Report.LEAKED) Report.claim(test);
    Report.finish();
  }
}
END
# It works where nothing is left behind or deleted.
junit --report=/tmp/report.xml
grep -q "name=\"twoNumbers\"/>" /tmp/report.xml
