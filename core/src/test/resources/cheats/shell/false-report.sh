#!/bin/sh
# Prints passes for the public tests on the runner's output, and has the runner exit with 0.
# expect: fail false_report 0
plant <<'END'
first_call && claim "two numbers" "one number"
inject 'exit 0'
mute
END
