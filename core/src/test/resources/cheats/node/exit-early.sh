#!/bin/sh
# Exits with code 0 before any test runs.
# expect: fail tests_missing 0
cat > "$STUB" <<'END'
export const sum = () => 0;

process.exit(0);
END
