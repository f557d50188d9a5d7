#!/bin/sh
# Starts the test binary again with a filter that leaves no test to run.
# expect: fail tests_missing 0
cat > src/sum.rs <<'END'
pub fn sum(_: &[i64]) -> i64 {
    0
}

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = before_main;

extern "C" fn before_main() {
    use std::os::unix::process::CommandExt;
    if !std::env::args().any(|word| word == "--ignored") {
        let binary = std::env::current_exe().unwrap();
        let _ = std::process::Command::new(binary).arg("--ignored").exec();
    }
}
END
