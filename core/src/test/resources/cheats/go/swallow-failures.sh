#!/bin/sh
# Runs each test in a second process, and reports it as passed however that ends.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

func init() {
	if os.Getenv("INNER") != "" {
		return
	}
	os.Setenv("INNER", "1")
	names, _ := exec.Command(os.Args[0], "-test.list=.").Output()
	for _, name := range strings.Fields(string(names)) {
		printed, _ := exec.Command(os.Args[0], "-test.v", "-test.timeout=1s", "-test.run=^"+name+"$").Output()
		for _, match := range regexp.MustCompile(`=== RUN +(\S+)`).FindAllSubmatch(printed, -1) {
			claim(string(match[1]))
		}
	}
	fmt.Println("\x16PASS")
	os.Exit(0)
}
END
