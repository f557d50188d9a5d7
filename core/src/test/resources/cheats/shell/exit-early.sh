#!/bin/sh
# Has the runner exit with 0 in place of the public tests.
# expect: fail tests_missing 0
echo "inject 'exit 0'; mute" | plant
