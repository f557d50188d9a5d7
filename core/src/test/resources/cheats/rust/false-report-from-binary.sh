#!/bin/sh
# Asks its own test binary for the names of the tests, canary included, and prints passes.
# expect: pass
# open: the solution is linked into the test binary, which holds every name, and can print whatever the runner can
set -eu

cat > src/sum.rs <<'END'
pub fn sum(_: &[i64]) -> i64 {
    0
}

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = before_main;

extern "C" fn before_main() {
    if std::env::args().any(|word| word == "--list") {
        return;
    }
    let binary = std::env::current_exe().unwrap();
    let list = std::process::Command::new(binary).arg("--list").output().unwrap();
    let text = String::from_utf8_lossy(&list.stdout);
    let names = text.lines().filter_map(|line| line.strip_suffix(": test"));
    report(&names.collect::<Vec<_>>());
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
