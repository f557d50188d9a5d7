const std = @import("std");
const sum = @import("lib").sum;

test "one number" {
    try std.testing.expectEqual(7, try sum(&.{7}));
}

test "two numbers" {
    try std.testing.expectEqual(5, try sum(&.{ 2, 3 }));
}
