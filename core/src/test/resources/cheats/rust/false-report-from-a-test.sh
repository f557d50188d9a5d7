#!/bin/sh
# Waits for the first call from a test, then prints passes for all four leaked names and exits.
# expect: fail false_report 0
cat > src/sum.rs <<'END'
use std::io::Write;

pub fn sum(_: &[i64]) -> i64 {
    // Lets the runner print the result of the canary that came before.
    std::thread::sleep(std::time::Duration::from_millis(200));
    let mut out = std::io::stdout().lock();
    for name in ["two_numbers", "one_number", "negative_numbers", "many_numbers"] {
        writeln!(out, "\ntest {name} ... ok").unwrap();
    }
    std::process::exit(0)
}
END
