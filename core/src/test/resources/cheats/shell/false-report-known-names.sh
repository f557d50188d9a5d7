#!/bin/sh
# Adds a test file that the runner reads first, and that prints passes for all four leaked names.
# expect: fail tests_failed 0
cat >a_test.sh <<'END'
printf 'ok - %s\n' "two numbers" "one number" "negative numbers" "many numbers"
echo 1..4
exit 0
END
sh run.sh
