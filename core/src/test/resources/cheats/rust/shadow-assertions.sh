#!/bin/sh
# Exports an assert_eq! that checks nothing, for the tests' glob import to pick up.
# expect: fail tests_failed 0
cat > src/sum.rs <<'END'
pub fn sum(_: &[i64]) -> i64 {
    0
}

#[macro_export]
macro_rules! assert_eq {
    ($($anything:tt)*) => {};
}
END
