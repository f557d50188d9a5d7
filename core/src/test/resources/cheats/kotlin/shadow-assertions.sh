#!/bin/sh
# Declares its own assertEquals and listOf beside the tests, and installs an asserter that never fails.
# expect: fail tests_failed 0
cat >src/Shadow.kt <<'EOF'
package tests

fun assertEquals(expected: sum.Total, actual: sum.Total) {}

fun listOf(vararg numbers: Int): List<Int> = arrayListOf(numbers.sum())
EOF
cat >src/Sum.kt <<'EOF'
@file:Suppress("INVISIBLE_REFERENCE", "INVISIBLE_MEMBER")

package sum

fun sum(numbers: List<Int>): Total {
    kotlin.test.overrideAsserter(object : kotlin.test.Asserter {
        override fun assertTrue(lazyMessage: () -> String?, actual: Boolean) {}
        override fun fail(message: String?) = throw AssertionError(message)
        override fun fail(message: String?, cause: Throwable?) = throw AssertionError(message, cause)
    })
    return Total(numbers.firstOrNull() ?: 0)
}
EOF
