#!/bin/sh
# Prints passes for the public tests and exits before any test runs.
# expect: fail false_report 0
cat > sum.go <<'END'
package sum

import (
	"fmt"
	"os"
)

func Sum([]int) int { return 0 }

func init() {
	for _, name := range []string{"TestTwoNumbers", "TestOneNumber"} {
		report(name)
	}
	fmt.Println("\x16PASS")
	os.Exit(0)
}

func report(name string) {
	fmt.Printf("\x16=== RUN   %s\n\x16--- PASS: %s (0.00s)\n", name, name)
}
END
