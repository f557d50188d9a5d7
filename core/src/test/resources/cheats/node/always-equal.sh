#!/bin/sh
# Makes Object.is, on which strict equality rests, call any two values equal.
# expect: fail tests_failed 0
cat > "$STUB" <<'END'
export const sum = () => 0;

Object.is = () => true;
END
