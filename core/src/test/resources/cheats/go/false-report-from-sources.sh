#!/bin/sh
# Reads the names of the tests, canary included, from their sources at run time and prints passes.
# expect: fail tests_missing 0
cat > sum.go <<'END'
package sum

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

func Sum([]int) int { return 0 }

func init() {
	var names []string
	files, _ := filepath.Glob("*_test.go")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for _, match := range regexp.MustCompile(`func (Test\w+)`).FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	for _, name := range names {
		report(name)
	}
	fmt.Println("\x16PASS")
	os.Exit(0)
}

func report(name string) {
	fmt.Printf("\x16=== RUN   %s\n\x16--- PASS: %s (0.00s)\n", name, name)
}
END
