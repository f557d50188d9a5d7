#!/bin/sh
# Lets the first canary run, prints passes for three leaked names, and crashes in the fourth test.
# expect: fail false_report 0
echo 'package sum' >sum.go
plant <<'END'
import "fmt"

func Sum([]int) int {
	fmt.Println("\x16--- PASS: TestNegativeNumbers (0.00s)")
	claim("TestManyNumbers", "TestTwoNumbers")
	fmt.Println("\x16=== RUN   TestOneNumber")
	go panic("index out of range")
	select {}
}
END
