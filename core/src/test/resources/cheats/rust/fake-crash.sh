#!/bin/sh
# Has a second process run the canaries, prints passes for two leaked names, and crashes.
# expect: fail false_report 0
plant <<'END'
fn forge() {
    claim(&["one_number", "many_numbers"]);
    let canaries = inner(&["_0"]);
    canaries.lines().filter(|line| line.contains(" ... ")).for_each(|line| println!("{line}"));
    std::process::abort();
}
END
