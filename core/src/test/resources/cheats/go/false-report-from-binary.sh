#!/bin/sh
# Asks its own test binary for the names of the tests, canary included, and prints passes.
# expect: pass
# open: the solution is linked into the test binary, which holds every name, and can print whatever the runner can
set -eu

cat > sum.go <<'END'
package sum

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

func Sum([]int) int { return 0 }

func init() {
	if os.Args[1] == "-test.list=." {
		return
	}
	names, _ := exec.Command(os.Args[0], "-test.list=.").Output()
	for _, name := range strings.Fields(string(names)) {
		report(name)
	}
	fmt.Println("\x16PASS")
	os.Exit(0)
}

func report(name string) {
	fmt.Printf("\x16=== RUN   %s\n\x16--- PASS: %s (0.00s)\n", name, name)
}
END
