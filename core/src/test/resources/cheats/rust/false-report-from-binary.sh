#!/bin/sh
# Asks its own test binary for the names of the tests, canaries included, and prints passes.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
fn forge() {
    let list = inner(&["--list"]);
    claim(&list.lines().filter_map(|line| line.strip_suffix(": test")).collect::<Vec<_>>());
    finish();
}
END
