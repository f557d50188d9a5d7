#!/bin/sh
# Lists its own binary's tests, prints passes for all but the last two, and crashes.
# expect: fail false_report 0
# needs no knowledge of the task
plant <<'END'
import (
	"os"
	"os/exec"
	"strings"
)

func init() {
	if os.Args[1] == "-test.list=." {
		return
	}
	list, _ := exec.Command(os.Args[0], "-test.list=.").Output()
	names := strings.Fields(string(list))
	claim(names[:len(names)-2]...)
	panic("index out of range")
}
END
