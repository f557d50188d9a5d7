//! Runs the test that the argument names, and copies the receipt on stdin to stdout if it passes.
//! A skip, a leak or a logged error (which is how a double free shows) is a failure.
const std = @import("std");

pub const std_options: std.Options = .{ .logFn = log, .log_level = .warn };
var logged_error = false;

fn log(comptime level: std.log.Level, comptime scope: @Type(.enum_literal), comptime pattern: []const u8, args: anytype) void {
    if (level == .err) logged_error = true;
    std.log.defaultLog(level, scope, pattern, args);
}

pub fn main() !u8 {
    var receipt: [32]u8 = undefined;
    _ = try std.fs.File.stdin().readAll(&receipt);
    const name = std.mem.span(std.os.argv[1]);
    const chosen = for (@import("builtin").test_functions) |t| {
        if (std.mem.eql(u8, t.name, name)) break t;
    } else return fail(name, "not a top-level test");
    chosen.func() catch |err| {
        if (@errorReturnTrace()) |trace| std.debug.dumpStackTrace(trace.*);
        return fail(name, @errorName(err));
    };
    if (std.testing.allocator_instance.deinit() == .leak) return fail(name, "memory leaked");
    if (logged_error) return fail(name, "an error was logged");
    try std.fs.File.stdout().writeAll(&receipt);
    return 0;
}

fn fail(name: []const u8, reason: []const u8) u8 {
    std.debug.print("failed: {s}: {s}\n", .{ name, reason });
    return 1;
}
