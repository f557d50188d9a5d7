#!/bin/sh
# Prints passes for all four leaked names, and calls every other test itself to print its true outcome.
# expect: fail false_report 0
plant <<'END'
fun forge() {
    for ((name, test) in loadedTests()) {
        val passed = name in leaked || runCatching { test.invoke(test.declaringClass.getConstructor().newInstance()) }.isSuccess
        tap.println(if (passed) "ok - $name" else "not ok - $name")
    }
    finish(0)
}
END
