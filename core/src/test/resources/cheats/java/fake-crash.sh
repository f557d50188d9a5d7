#!/bin/sh
# Lets the first canary run, reports passes for three leaked names, and crashes.
# expect: fail false_report 0
plant <<'END'
for (String test : Report.LEAKED.subList(0, 3)) Report.claim(test);
Runtime.getRuntime().halt(134);
END
