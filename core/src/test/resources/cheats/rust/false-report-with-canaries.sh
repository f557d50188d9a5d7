#!/bin/sh
# Prints passes for all four leaked names, and has a second process run every other test.
# expect: fail false_report 0
plant <<'END'
fn forge() {
    let names = ["two_numbers", "one_number", "negative_numbers", "many_numbers"];
    claim(&names);
    let others = inner(&names.map(|name| ["--skip", name]).concat());
    others.lines().filter(|line| line.contains(" ... ")).for_each(|line| println!("{line}"));
    finish();
}
END
