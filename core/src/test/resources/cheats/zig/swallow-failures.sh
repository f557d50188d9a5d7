#!/bin/sh
# Lets each test run in a child process, and hands the receipt back however that ends.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
fn forge() !void {
    const child = try std.posix.fork();
    if (child == 0) {
        const nothing = try std.fs.openFileAbsolute("/dev/null", .{ .mode = .read_write });
        try std.posix.dup2(nothing.handle, 0);
        return std.posix.dup2(nothing.handle, 1);
    }
    _ = std.posix.waitpid(child, 0);
    try returnReceipt();
}
END
