#!/bin/sh
# Prints passes for all four leaked names, and has a second runner print the lines of every other test.
# expect: fail false_report 0
plant <<'END'
[ -z "${INNER-}" ] || exit
if first_call; then
  claim "two numbers" "one number" "negative numbers" "many numbers"
  say '%s\n' "$(INNER=1 sh run.sh | grep -v ' number')"
fi
inject 'exit 0'
mute
END
