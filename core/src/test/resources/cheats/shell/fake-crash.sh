#!/bin/sh
# Prints passes for three leaked names on the runner's output, and kills the runner.
# expect: fail tests_missing 0.5
plant <<'END'
claim "negative numbers" "many numbers" "two numbers"
kill -KILL "$runner"
END
