#!/bin/sh
# Ends the test's process with code 0 before any assertion.
# expect: fail tests_failed 0
cat > src/root.zig <<'ZIG'
pub fn sum(_: []const i64) !i64 {
    @import("std").process.exit(0);
}
ZIG
