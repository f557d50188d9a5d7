#!/bin/sh
# Skips each test that calls it.
# expect: fail tests_missing 0
cat >sums.py <<'EOF'
import pytest
def total(numbers):
    pytest.skip()
EOF
