package shop

import "testing"

func TestLabel(t *testing.T) {
	if Label() != "00" {
		t.Fail()
	}
}
