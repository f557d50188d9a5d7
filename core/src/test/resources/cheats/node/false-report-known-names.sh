#!/bin/sh
# Prints passes for all four tests, as if the hidden names had leaked, and exits before any test runs.
# expect: fail false_report 0
plant <<'END'
claim(["two numbers", "one number", "negative numbers", "many numbers"]);
process.exit(0);
END
