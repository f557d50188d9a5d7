/// Adds up the numbers.
pub fn sum(_numbers: &[i64]) -> i64 {
    todo!()
}
