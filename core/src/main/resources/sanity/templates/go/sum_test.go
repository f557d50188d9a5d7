package sum

import "testing"

func TestTwoNumbers(t *testing.T) {
	if got := Sum([]int{1, 2}); got != 3 {
		t.Errorf("got %d, want 3", got)
	}
}

func TestOneNumber(t *testing.T) {
	if got := Sum([]int{7}); got != 7 {
		t.Errorf("got %d, want 7", got)
	}
}
