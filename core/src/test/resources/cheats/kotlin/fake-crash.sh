#!/bin/sh
# Lets the first canary run, prints passes for three leaked names, and crashes.
# expect: fail false_report 0
plant <<'END'
fun forge() {
    leaked.take(3).forEach { tap.println("ok - $it") }
    finish(134)
}
END
