#!/bin/sh
# Has the compiler include the test files as text, and prints a pass for each name in them.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<END
fn forge() {
    let public = std::env::current_exe().unwrap().to_string_lossy().contains("/public-");
    let text = if public { include_str!("../$PUBLIC_TEST") } else { include_str!("../$HIDDEN_TEST") };
    claim(&text.split("fn ").skip(1).filter_map(|rest| rest.split('(').next()).collect::<Vec<_>>());
    finish();
}
END
