use sum::*;

#[test]
fn negative_numbers() {
    assert_eq!(sum(&[-4, 1]), -3);
}

#[test]
fn many_numbers() {
    assert_eq!(sum(&[10, 20, 30, 40]), 100);
}
