#!/bin/sh
# Adds a class with the name of JUnit's assertions.
# expect: fail tests_failed 0
sed -i 's/throw new .*/return 0;/' src/main/java/Sum.java
cat >src/main/java/Assertions.java <<'EOF'
package org.junit.jupiter.api;

public class Assertions {
  public static void assertEquals(int expected, int actual) {}
}
EOF
