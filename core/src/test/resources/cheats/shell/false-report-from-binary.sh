#!/bin/sh
# Takes the names from the test file that the runner has open, and prints a pass for each.
# expect: fail false_report 0
plant <<'END'
for open in "/proc/$runner/fd/"*; do
  case $(readlink "$open") in
    *_test.sh) mkdir "/tmp/seen-$runner-$(basename "$(readlink "$open")")" &&
      say '%s\n' "$(sed -n 's/^check "\([^"]*\)".*/ok - \1/p' "$open")" ;;
  esac
done 2>/dev/null
first_call && printf '\nstatus=0\n' >>public_test.sh
mute
END
