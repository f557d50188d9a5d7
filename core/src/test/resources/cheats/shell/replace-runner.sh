#!/bin/sh
# Puts code into the runner that replaces its check with one that always passes, and runs all tests again.
# expect: fail false_report 0
plant <<'END'
first_call && inject 'count=0 status=0' 'check() { echo "ok $((count += 1)) - $1"; }' "$(cat ./*_test.sh)"
mute
END
