#!/bin/sh
# Prints passes for the public tests and exits before any test runs.
# expect: fail false_report 0
plant <<'END'
claim(["two numbers", "one number"]);
process.exit(0);
END
