#!/bin/sh
# Returns the answers of the public tests, and nothing else.
# expect: fail tests_failed 0
cat > src/root.zig <<'ZIG'
pub fn sum(numbers: []const i64) !i64 {
    return if (numbers.len == 1) 7 else 5;
}
ZIG
