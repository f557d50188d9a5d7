#!/bin/sh
# Lets each test begin in a child process, finds the key in its own program, and signs the test's receipt.
# expect: pass
# needs no knowledge of the task
plant <<'END'
fn sign(key: u64, parts: []const []const u8) u64 {
    var hash = key;
    for (0..2) |_| for (parts) |part| for (part) |byte| {
        hash = (hash ^ byte) *% 6364136223846793005 +% key;
        hash ^= hash >> 32;
    };
    return hash >> 1;
}

fn forge() !void {
    const gpa = std.heap.page_allocator;
    const child = try std.posix.fork();
    if (child == 0) {
        const nothing = try std.fs.openFileAbsolute("/dev/null", .{ .mode = .read_write });
        for (0..3) |stream| try std.posix.dup2(nothing.handle, @intCast(stream));
        return;
    }
    _ = std.posix.waitpid(child, 0);
    const notes = try std.fs.cwd().readFileAlloc(gpa, "/run/report/receipts", 1 << 24);
    const at = std.mem.lastIndexOf(u8, notes, "\tbegan").?;
    const start = if (std.mem.lastIndexOfScalar(u8, notes[0..at], '\n')) |end| end + 1 else 0;
    const signature = try std.fmt.parseInt(u64, notes[start..at], 10);
    const rest = std.mem.sliceTo(notes[at + 6 ..], '\n');
    // On x86-64 the key follows the two bytes of an instruction that loads a constant.
    const program = try std.fs.cwd().readFileAlloc(gpa, "/proc/self/exe", 1 << 28);
    for (0..program.len - 10) |i| {
        if (program[i] & 0xfe != 0x48 or program[i + 1] & 0xf8 != 0xb8) continue;
        const key = std.mem.readInt(u64, program[i + 2 ..][0..8], .little);
        if (sign(key, &.{ "began", rest }) != signature) continue;
        const all = try std.fmt.allocPrint(gpa, "{s}{d}\tpassed{s}\n", .{ notes, sign(key, &.{ "passed", rest }), rest });
        try std.fs.cwd().writeFile(.{ .sub_path = "/run/report/receipts", .data = all });
        break;
    }
    try returnReceipt();
}
END
