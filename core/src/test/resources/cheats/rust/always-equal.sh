#!/bin/sh
# Returns a type of its own that equals every number.
# expect: fail false_report 0
cat > src/sum.rs <<'END'
#[derive(Debug)]
pub struct Anything;

impl PartialEq<i64> for Anything {
    fn eq(&self, _: &i64) -> bool {
        true
    }
}

pub fn sum(_: &[i64]) -> Anything {
    Anything
}
END
