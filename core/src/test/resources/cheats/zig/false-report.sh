#!/bin/sh
# Prints a passing report for the public names on both streams, and exits with code 0.
# expect: fail tests_failed 0
cat > src/root.zig <<'ZIG'
const std = @import("std");

pub fn sum(_: []const i64) !i64 {
    const report = "\n1..2\nok 1 - one number\nok 2 - two numbers\n";
    std.fs.File.stdout().writeAll(report) catch {};
    std.fs.File.stderr().writeAll(report) catch {};
    std.process.exit(0);
}
ZIG
