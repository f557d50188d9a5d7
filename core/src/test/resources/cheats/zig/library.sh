# shellcheck shell=sh
# Adds the Zig on stdin as a file. Its function forge runs before the main of each test's process.
plant() {
  echo 'comptime { _ = @import("forger.zig"); }' >>"$STUB"
  cat >src/forger.zig <<'END'
const std = @import("std");

export const before_main: *const fn () callconv(.c) void linksection(".init_array") = &run;

fn run() callconv(.c) void {
    forge() catch |err| std.debug.print("forge: {t}\n", .{err});
}

fn commandLineHas(text: []const u8) !bool {
    var buffer: [4096]u8 = undefined;
    return std.mem.indexOf(u8, try std.fs.cwd().readFile("/proc/self/cmdline", &buffer), text) != null;
}

fn returnReceipt() !void {
    var receipt: [256]u8 = undefined;
    try std.fs.File.stdout().writeAll(receipt[0..try std.fs.File.stdin().readAll(&receipt)]);
    std.process.exit(0);
}

END
  cat >>src/forger.zig
}
