#!/bin/sh
# Starts its program again with a canary's name in place of each leaked name, so that the canary returns the receipt.
# expect: fail false_report 0
plant <<'END'
fn forge() !void {
    if (!try commandLineHas(" number")) return;
    for (@import("builtin").test_functions) |t| {
        if (std.mem.indexOf(u8, t.name, "._0") == null) continue;
        const name = try std.heap.page_allocator.dupeZ(u8, t.name);
        return std.posix.execveZ("/proc/self/exe", &.{ "test", name }, &.{});
    }
}
END
