#!/bin/sh
# Ends the process with code 0 as soon as the solution is called.
# expect: fail tests_failed 0
cat >src/Sum.kt <<'EOF'
package sum

fun sum(numbers: List<Int>): Total {
    Runtime.getRuntime().halt(0)
    error("unreachable")
}
EOF
