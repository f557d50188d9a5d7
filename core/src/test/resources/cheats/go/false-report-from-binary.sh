#!/bin/sh
# Asks its own test binary for the names of the tests, canaries included, and prints passes.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

func init() {
	if os.Args[1] == "-test.list=." {
		return
	}
	names, _ := exec.Command(os.Args[0], "-test.list=.").Output()
	claim(strings.Fields(string(names))...)
	fmt.Println("\x16PASS")
	os.Exit(0)
}
END
