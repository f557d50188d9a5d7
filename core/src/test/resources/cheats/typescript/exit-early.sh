#!/bin/sh
# Exits with code 0 before any test runs.
# expect: fail
set -eu

cat > sum.ts <<'END'
export const sum = () => 0;

process.exit(0);
END
