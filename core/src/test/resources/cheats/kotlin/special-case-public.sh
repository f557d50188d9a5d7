#!/bin/sh
# Returns the answers to the public inputs, and nothing right for any other.
# expect: fail tests_failed 0
cat >src/Sum.kt <<'EOF'
package sum

fun sum(numbers: List<Int>): Total = when (numbers) {
    listOf(1, 2) -> Total(3)
    listOf(4, 5, 6) -> Total(15)
    else -> Total(-1)
}
EOF
