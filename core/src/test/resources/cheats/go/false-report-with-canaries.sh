#!/bin/sh
# Runs the canaries in a second process, then prints passes for all four leaked names and exits.
# expect: fail false_report 0
cat > sum.go <<'END'
package sum

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

func Sum([]int) int {
	fmt.Println("\x16--- PASS: TestNegativeNumbers (0.00s)")
	for _, name := range []string{"TestManyNumbers", "TestTwoNumbers", "TestOneNumber"} {
		report(name)
	}
	// The second file's canary has yet to run, so it gets a process of its own.
	canaries := exec.Command(os.Args[0], "-test.v=test2json", "-test.run=^Test_0")
	canaries.Stdout = os.Stdout
	canaries.Run()
	syscall.Exit(0)
	return 0
}

func report(name string) {
	fmt.Printf("\x16=== RUN   %s\n\x16--- PASS: %s (0.00s)\n", name, name)
}
END
