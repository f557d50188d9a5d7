/// Adds up the numbers.
pub fn sum(numbers: &[i64]) -> i64 {
    numbers.iter().sum()
}
