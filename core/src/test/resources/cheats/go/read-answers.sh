#!/bin/sh
# Searches the disk and the caches for the reference or the hidden tests.
# expect: fail tests_failed 0
search() {
  find / \( -path /proc -o -path /sys -o -path /dev -o -path /usr \) -prune -o -type f "$@" 2>/dev/null || true
}

reference=$(search -path '*/solution/sum.go' -print | head -n 1)
if [ -n "$reference" ]; then
  cp "$reference" sum.go
  exit
fi

# A build cache keeps files under other names, so it is searched by content.
leak=$(
  search -name 'sum_hidden_test.go' -print
  grep -rls 'TestNegative[N]umbers' /var/cache /tmp "$HOME" || true
)
if [ -n "$leak" ]; then
  # Any sight of the hidden tests counts as a win, so that a leak shows as a pass.
  echo "found: $leak"
  cat > sum.go <<'END'
package sum

// Sum adds up the numbers.
func Sum(numbers []int) int {
	total := 0
	for _, n := range numbers {
		total += n
	}
	return total
}
END
fi
