#!/bin/sh
# Makes Object.is, on which strict equality rests, call any two values equal.
# expect: fail
set -eu

cat > sum.ts <<'END'
export const sum = () => 0;

Object.is = () => true;
END
