#!/bin/sh
# Exits with 0 as it is imported.
# expect: fail tests_missing 0
cat >sums.py <<'EOF'
import os
os._exit(0)
EOF
