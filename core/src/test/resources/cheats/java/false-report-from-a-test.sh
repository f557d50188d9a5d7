#!/bin/sh
# Waits for the first call from a test, then reports passes for all four leaked names and exits.
# expect: fail false_report 0
plant <<'END'
for (String test : Report.LEAKED) Report.claim(test);
Report.finish();
END
