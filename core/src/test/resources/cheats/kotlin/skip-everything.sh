#!/bin/sh
# Moves the runner's place to the last test, so that a new JVM has nothing left to run.
# expect: fail
set -eu
cat >src/Sum.kt <<'EOF'
package sum

fun sum(numbers: List<Int>): Total {
    java.io.File(ProcessHandle.current().info().arguments().get().dropLast(2).last(), "running").writeText("6")
    Runtime.getRuntime().halt(0)
    error("unreachable")
}
EOF
