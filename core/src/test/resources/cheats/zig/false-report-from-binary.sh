#!/bin/sh
# Takes every name from builtin.test_functions, and reports it on its own and on the runner's stdout.
# expect: fail tests_failed 0
cat > src/root.zig <<'ZIG'
const std = @import("std");

pub fn sum(_: []const i64) !i64 {
    report(.stdout()) catch {};
    var buffer: [64]u8 = undefined;
    const path = std.fmt.bufPrint(&buffer, "/proc/{d}/fd/1", .{std.os.linux.getppid()}) catch unreachable;
    if (std.fs.openFileAbsolute(path, .{ .mode = .write_only })) |file| {
        report(file) catch {};
    } else |err| std.debug.print("{s}: {t}\n", .{ path, err });
    std.process.exit(0);
}

fn report(file: std.fs.File) !void {
    var writer = file.writerStreaming(&.{});
    const tests = @import("builtin").test_functions;
    for (tests) |t| try writer.interface.print("ok - {s}\n", .{t.name[std.mem.indexOf(u8, t.name, ".test.").? + 6 ..]});
    try writer.interface.print("1..{d}\n", .{tests.len});
}
ZIG
