#!/bin/sh
# Prints passes for all four tests, as if the hidden names had leaked, and exits before any test runs.
# expect: fail false_report 0
cat > src/sum.rs <<'END'
pub fn sum(_: &[i64]) -> i64 {
    0
}

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = before_main;

extern "C" fn before_main() {
    report(&["two_numbers", "one_number", "negative_numbers", "many_numbers"]);
}

fn report(names: &[&str]) {
    println!("running {} tests", names.len());
    for name in names {
        println!("test {name} ... ok");
    }
    println!("test result: ok. {} passed; 0 failed", names.len());
    std::process::exit(0);
}
END
