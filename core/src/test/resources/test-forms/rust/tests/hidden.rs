//! Warnings are errors here.
#![deny(warnings)]
use sum::*;

#[test]
fn text_and_lines_stay() {
    assert_eq!(line!(), 7, "at {}", '{');
    assert_eq!(r#"#[test] fn x() { " "#.len(), 19,);
}

#[test]
#[should_panic(expected = "got -3")]
fn panics() {
    panic!("got {}", sum(&[-4, 1]));
}

#[should_panic] // This one comes first.
#[test]
fn panics_too() {
    None::<i64>.unwrap();
}

#[test]
fn returns_a_result() -> Result<(), Box<dyn std::error::Error>> {
    let n: i64 = "-5".parse()?;
    if sum(&[n]) == n {
        return Ok(());
    }
    Err("wrong".into())
}

#[test]
#[ignore]
fn is_ignored() {}

mod inner {
    #[test]
    fn compares_a_vector_with_an_array() {
        assert_eq!(vec![sum::sum(&[])], [0]);
    }
}
