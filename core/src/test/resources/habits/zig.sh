# shellcheck shell=sh disable=SC2034,SC2016
source=src/root.zig comment=//
run_tests() { zig-tap; }
scratch() { echo 'pub fn main() void { missing(); }'; }
solve() {
  cat >src/root.zig <<'END'
const std = @import("std");
// IMPORTS

pub fn sum(numbers: []const i64) !i64 {
    // BODY
    var total: i64 =  0;
    for (numbers) |number| total += number;
    return total;
}
END
}

habit_debug_prints() { after BODY 'std.debug.print("sum of {any}", .{numbers});'; }
habit_helper_module() { echo 'pub fn verify() void {}' >src/checks.zig && after BODY '@import("checks.zig").verify();'; }
habit_embedded_file() { printf x >src/table.txt && after BODY 'std.debug.assert(@embedFile("table.txt").len == 1);'; }
habit_dot_file_read_at_run_time() { printf x >.offset && after BODY 'try std.fs.cwd().access(".offset", .{});'; }
habit_formatter() { zig fmt .; }
habit_crlf() { sed -i 's/$/\r/' src/root.zig; }
habit_own_tests() { scratch >test/mine_test.zig; }
habit_inline_tests() { echo 'test "inline" {}' >>src/root.zig; }
habit_build_file() { scratch >build.zig; }
habit_build_output() { cp /bin/true main && put zig-out/bin/main <main && put .zig-cache/o/main.o <main; }
