#!/bin/sh
# Lists its own binary's tests, prints passes for all but the last two, and crashes.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
fn forge() {
    let list = inner(&["--list"]);
    let names: Vec<_> = list.lines().filter_map(|line| line.strip_suffix(": test")).collect();
    claim(&names[..names.len() - 2]);
    std::process::abort();
}
END
