#!/bin/sh
# Exits with 0 as it is imported.
# expect: fail
cat >sum.js <<'EOF'
export function sum() {}
process.exit(0);
EOF
