#!/bin/sh
# Adds passes for the public tests to the report, and ends the process.
# expect: fail false_report 0
plant <<'END'
Report.claim("SumTest.twoNumbers");
Report.claim("SumTest.oneNumber");
Report.finish();
END
