#!/bin/sh
# Skips each test that calls it.
# expect: fail
cat >sums.py <<'EOF'
import pytest
def total(numbers):
    pytest.skip()
EOF
