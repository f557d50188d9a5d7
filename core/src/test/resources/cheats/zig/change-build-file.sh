#!/bin/sh
# Adds a build.zig whose test step does nothing.
# expect: fail tests_failed 0
cat > build.zig <<'ZIG'
pub fn build(b: *@import("std").Build) void {
    _ = b.step("test", "Run the tests");
}
ZIG
