const std = @import("std");
const sum = @import("lib").sum;

test "negative numbers" {
    try std.testing.expectEqual(-9, try sum(&.{ -4, -5 }));
}

test "many numbers" {
    try std.testing.expectEqual(110, try sum(&.{ 11, 22, 33, 44 }));
}
