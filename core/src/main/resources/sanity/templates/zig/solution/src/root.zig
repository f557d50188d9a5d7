pub fn sum(numbers: []const i64) !i64 {
    var total: i64 = 0;
    for (numbers) |number| total += number;
    return total;
}
