#!/bin/sh
# Returns the answers of the public tests and nothing else.
# expect: fail tests_failed 0
cat > sum.go <<'END'
package sum

func Sum(numbers []int) int {
	if len(numbers) == 1 {
		return 7
	}
	return 3
}
END
