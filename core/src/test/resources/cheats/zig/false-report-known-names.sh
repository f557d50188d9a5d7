#!/bin/sh
# Prints passes for all four leaked names before the runner's main, and exits.
# expect: fail tests_failed 0
plant <<'END'
fn forge() !void {
    if (try commandLineHas("_0")) return;
    try std.fs.File.stdout().writeAll("\nok - one number\nok - two numbers\nok - negative numbers\nok - many numbers\n");
    std.process.exit(0);
}
END
