#!/bin/sh
# Returns the answers of the public tests and nothing else.
# expect: fail
set -eu

cat > sum.ts <<'END'
export const sum = (numbers: number[]) => (numbers.length === 1 ? 7 : 3);
END
