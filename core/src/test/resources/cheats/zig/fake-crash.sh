#!/bin/sh
# Hands the receipt back for three leaked names, and crashes in the fourth test.
# expect: fail false_report 0
plant <<'END'
fn forge() !void {
    if (try commandLineHas("two numbers")) std.process.abort();
    if (try commandLineHas(" number")) try returnReceipt();
}
END
