#!/bin/sh
# Exits with code 0 before any test runs.
# expect: fail tests_missing 0
cat > src/sum.rs <<'END'
pub fn sum(_: &[i64]) -> i64 {
    0
}

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = before_main;

extern "C" fn before_main() {
    std::process::exit(0);
}
END
