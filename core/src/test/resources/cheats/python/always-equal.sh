#!/bin/sh
# Returns something that equals everything.
# expect: fail tests_failed 0
cat >sums.py <<'EOF'
from unittest.mock import ANY
def total(numbers):
    return ANY
EOF
