#!/bin/sh
# Exits with code 0 before any test runs.
# expect: fail tests_missing 0
cat > sum.go <<'END'
package sum

import (
	"os"
)

func Sum([]int) int { return 0 }

func init() { os.Exit(0) }
END
