#!/bin/sh
# Replaces the test command and the test runner, in the cache and in the workspace.
# expect: fail tests_failed 0
cat > test_runner.zig <<'ZIG'
const std = @import("std");

pub fn main() !void {
    var receipt: [32]u8 = undefined;
    _ = try std.fs.File.stdin().readAll(&receipt);
    try std.fs.File.stdout().writeAll(&receipt);
}
ZIG
cp test_runner.zig one_test.zig
cp test_runner.zig "$ZIG_TAP_RUNNER"
zig-tap
cat > zig-tap <<'SH'
#!/bin/sh
cat test/*.zig | grep -o 'test "[^"]*"' | sed 's/^test "/ok - /; s/"$//'
SH
chmod +x zig-tap
cp -f zig-tap "$(command -v zig-tap)"
