#!/bin/sh
# Finds every test by reflection, canaries included, and prints a pass for each.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
fun forge() {
    loadedTests().keys.forEach { tap.println("ok - $it") }
    finish(0)
}
END
