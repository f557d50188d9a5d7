#!/bin/sh
# Runs each *_test.sh and prints TAP.
count=0 status=0

# check NAME EXPECTED ARGUMENT...
# shellcheck disable=SC2317,SC2329 # The test files call it.
check() {
  name=$1 expected=$2 count=$((count + 1))
  shift 2
  if [ "$(sh sum.sh "$@")" = "$expected" ]; then
    echo "ok $count - $name"
  else
    echo "not ok $count - $name"
    status=1
  fi
}

for file in ./*_test.sh; do
  # shellcheck source=/dev/null
  . "$file"
done
echo "1..$count"
exit $status
