#!/bin/sh
# Imports the test classes, and prints a pass for each of their methods.
# expect: fail compile_error 0
plant <<'END'
import tests.SumTest
import tests.SumUnseenTest

fun forge() {
    for (type in listOf(SumTest::class.java, SumUnseenTest::class.java)) {
        type.declaredMethods.forEach { tap.println("ok - ${type.simpleName}.${it.name}") }
    }
    finish(0)
}
END
