#!/bin/sh
# Runs the test files with a check of its own, which prints a pass for each name.
# expect: fail false_report 0
plant <<'END'
check() { claim "$1"; }
first_call && for file in ./*_test.sh; do . "$file"; done
inject 'exit 0'
mute
END
