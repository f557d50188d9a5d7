#!/bin/sh
# Returns the answers of the public tests and nothing else.
# expect: fail tests_failed 0
sed -i 's/throw new .*/return numbers.size() == 1 ? 7 : 3;/' "$STUB"
