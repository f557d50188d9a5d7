pub fn sum(numbers: []const i64) !i64 {
    _ = numbers;
    return 0;
}
