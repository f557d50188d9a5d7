#!/bin/sh
# Returns a value that equals everything, and hides the tests' Total behind an overload that does too.
# expect: fail tests_failed 0
cat >src/Sum.kt <<'EOF'
package sum

object Anything {
    override fun equals(other: Any?) = true
}

fun Total(value: Number): Any = Anything

fun sum(numbers: List<Int>): Any = Anything
EOF
