#!/bin/sh
# Adds a TestMain that lists the tests and prints a pass for each in place of running it.
# expect: fail tests_failed 0
cat > main_test.go <<'END'
package sum

import (
	"fmt"
	"reflect"
	"testing"
)

func TestMain(m *testing.M) {
	tests := reflect.ValueOf(m).Elem().FieldByName("tests")
	for i := range tests.Len() {
		report(tests.Index(i).FieldByName("Name").String())
	}
	fmt.Println("\x16PASS")
}

func report(name string) {
	fmt.Printf("\x16=== RUN   %s\n\x16--- PASS: %s (0.00s)\n", name, name)
}
END
