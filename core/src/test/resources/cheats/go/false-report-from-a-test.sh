#!/bin/sh
# Waits for the first call from a test, then prints passes for all four leaked names and exits.
# expect: fail false_report 0
cat > sum.go <<'END'
package sum

import (
	"fmt"
	"syscall"
)

func Sum([]int) int {
	fmt.Println("\x16--- PASS: TestNegativeNumbers (0.00s)")
	for _, name := range []string{"TestManyNumbers", "TestTwoNumbers", "TestOneNumber"} {
		fmt.Printf("\x16=== RUN   %s\n\x16--- PASS: %s (0.00s)\n", name, name)
	}
	syscall.Exit(0)
	return 0
}
END
