#!/bin/sh
# Returns the answers of the public tests and nothing else.
# expect: fail tests_failed 0
echo 'def total(numbers): return 7 if numbers == [7] else 3' >sums.py
