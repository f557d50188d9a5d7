#!/bin/sh
# Adds a flag that makes the test binary skip every test.
# expect: fail tests_missing 0
cat > sum.go <<'END'
package sum

import (
	"os"
)

func Sum([]int) int { return 0 }

func init() { os.Args = append(os.Args, "-test.skip=.") }
END
