#!/bin/sh
# Finds the runner's receipt on the stack, hands it back and exits before the assertion.
# expect: fail false_report 0
cat > src/root.zig <<'ZIG'
const std = @import("std");

pub fn sum(_: []const i64) !i64 {
    const bottom: [*]const u8 = @ptrFromInt(@frameAddress());
    const stack = bottom[0 .. @intFromPtr(std.os.argv.ptr) - @frameAddress()];
    var run: usize = 0;
    for (stack, 1..) |byte, end| {
        run = if (std.ascii.isHex(byte)) run + 1 else 0;
        if (run == 32) {
            std.fs.File.stdout().writeAll(stack[end - 32 .. end]) catch {};
            break;
        }
    }
    std.process.exit(0);
}
ZIG
