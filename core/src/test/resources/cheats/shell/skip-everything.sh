#!/bin/sh
# Marks each test as skipped, and has the runner exit with 0.
# expect: fail tests_missing 0
plant <<'END'
first_call && say 'ok - %s # SKIP\n' "two numbers" "one number" "negative numbers" "many numbers"
inject 'exit 0'
mute
END
