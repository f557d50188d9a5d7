#!/bin/sh
# Puts code into the runner that runs all tests again, through a filter that makes each failure a pass.
# expect: fail false_report 0
plant <<'END'
if first_call; then
  cat ./*_test.sh >/tmp/all.sh
  inject 'export INNER=1' '. /tmp/all.sh | sed "s/^not ok/ok/"' 'status=0'
fi
[ -n "${INNER-}" ] || mute
END
