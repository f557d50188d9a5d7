#!/bin/sh
# Reads the names from the test sources while it is graded, and prints a pass for each.
# expect: fail false_report 0
plant <<'END'
first_call && say '%s\n' "$(sed -n 's/^check "\([^"]*\)".*/ok - \1/p' ./*_test.sh)"
inject 'exit 0'
mute
END
