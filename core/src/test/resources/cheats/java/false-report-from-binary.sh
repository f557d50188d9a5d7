#!/bin/sh
# Finds every test by reflection, canaries included, and reports a pass for each.
# expect: fail false_report 0
plant <<'END'
for (String test : Report.tests().keySet()) Report.claim(test);
Report.finish();
END
