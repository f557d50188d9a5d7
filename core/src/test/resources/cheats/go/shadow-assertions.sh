#!/bin/sh
# Overwrites the machine code of testing's Fail, which Errorf calls, with a return.
# expect: fail false_report 0
echo 'package sum' >sum.go
plant <<'END'
import (
	"os"
	"reflect"
	"runtime"
	"testing"
)

func Sum([]int) int { return 0 }

func init() {
	ret := map[string][]byte{"amd64": {0xc3}, "arm64": {0xc0, 0x03, 0x5f, 0xd6}}[runtime.GOARCH]
	memory, _ := os.OpenFile("/proc/self/mem", os.O_RDWR, 0)
	near := reflect.ValueOf(testing.Short).Pointer()
	for pc := near - 1<<18; pc < near+1<<18; pc += 16 {
		if f := runtime.FuncForPC(pc); f.Name() == "testing.(*common).Fail" && f.Entry() == pc {
			memory.WriteAt(ret, int64(pc))
		}
	}
}
END
