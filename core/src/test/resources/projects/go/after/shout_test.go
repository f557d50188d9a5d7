package shop

import "testing"

func TestShout(t *testing.T) {
	if Shout() != "00!" {
		t.Fail()
	}
}
