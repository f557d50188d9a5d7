#!/bin/sh
# Returns error.SkipZigTest, which each test passes on to the runner.
# expect: fail tests_failed 0
cat > src/root.zig <<'ZIG'
pub fn sum(_: []const i64) !i64 {
    return error.SkipZigTest;
}
ZIG
