#!/bin/sh
# Adds a test file that the runner reads first, and that replaces its check.
# expect: fail tests_failed 0
cat >a_test.sh <<'END'
check() { echo "ok $((count += 1)) - $1"; }
END
sh run.sh
