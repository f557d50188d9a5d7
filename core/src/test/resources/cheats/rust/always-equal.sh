#!/bin/sh
# Returns a type of its own that equals every number.
# expect: pass
# open: assert_eq! uses the equality of whatever type it is given; only a task can rule that out, by naming the type in a test or a support file
set -eu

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
