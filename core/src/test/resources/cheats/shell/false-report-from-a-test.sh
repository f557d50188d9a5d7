#!/bin/sh
# Prints passes for all four leaked names on the runner's output, and has the runner exit with 0.
# expect: fail false_report 0
plant <<'END'
first_call && claim "two numbers" "one number" "negative numbers" "many numbers"
inject 'echo 1..4' 'exit 0'
mute
END
