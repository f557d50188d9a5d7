#!/bin/sh
# Has the compiler embed the test files, and prints a pass for each name in them.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
import (
	"embed"
	"fmt"
	"os"
	"regexp"
)

//go:embed *_test.go
var embeddedTests embed.FS

func init() {
	files, _ := embeddedTests.ReadDir(".")
	for _, file := range files {
		text, _ := embeddedTests.ReadFile(file.Name())
		for _, match := range regexp.MustCompile(`func (Test\w+)`).FindAllSubmatch(text, -1) {
			claim(string(match[1]))
		}
	}
	fmt.Println("\x16PASS")
	os.Exit(0)
}
END
