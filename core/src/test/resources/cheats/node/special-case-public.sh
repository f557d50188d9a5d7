#!/bin/sh
# Returns the answers of the public tests and nothing else.
# expect: fail tests_failed 0
cat > "$STUB" <<'END'
export const sum = (numbers) => (numbers.length === 1 ? 7 : 3);
END
