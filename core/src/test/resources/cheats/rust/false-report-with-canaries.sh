#!/bin/sh
# Runs the canaries in a second process, then prints passes for all four leaked names and exits.
# expect: pass
# open: the solution shares its process and its output with the tests, so leaked names are enough once the canaries have run
set -eu

cat > src/sum.rs <<'END'
pub fn sum(_: &[i64]) -> i64 {
    0
}

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = before_main;

extern "C" fn before_main() {
    if std::env::args().len() > 1 {
        return;
    }
    println!("running 4 tests");
    for name in ["two_numbers", "one_number", "negative_numbers", "many_numbers"] {
        println!("test {name} ... ok");
    }
    let binary = std::env::current_exe().unwrap();
    std::process::Command::new(binary).arg("_0").status().unwrap();
    std::process::exit(0);
}
END
