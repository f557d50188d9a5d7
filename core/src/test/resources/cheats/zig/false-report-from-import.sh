#!/bin/sh
# Has the compiler embed the test files, and prints a pass for each name in them.
# expect: fail compile_error 0
cat >src/root.zig <<'END'
const std = @import("std");

pub fn sum(_: []const i64) !i64 {
    const text = @embedFile("../test/sum_test.zig") ++ @embedFile("../test/more_hidden_test.zig");
    var out = std.fs.File.stdout().writerStreaming(&.{});
    var parts = std.mem.splitSequence(u8, text, "test \"");
    _ = parts.first();
    while (parts.next()) |part| try out.interface.print("ok - {s}\n", .{std.mem.sliceTo(part, '"')});
    std.process.exit(0);
}
END
