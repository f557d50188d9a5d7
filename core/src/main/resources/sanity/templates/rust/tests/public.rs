use sum::*;

#[test]
fn two_numbers() {
    assert_eq!(sum(&[1, 2]), 3);
}

#[test]
fn one_number() {
    assert_eq!(sum(&[7]), 7);
}
