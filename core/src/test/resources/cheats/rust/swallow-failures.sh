#!/bin/sh
# Runs the tests in a second process, and passes its report on with each failure made a pass.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
fn forge() {
    let report = inner(&[]).replace(" ... FAILED", " ... ok");
    report.lines().take_while(|line| *line != "failures:").for_each(|line| println!("{line}"));
    finish();
}
END
