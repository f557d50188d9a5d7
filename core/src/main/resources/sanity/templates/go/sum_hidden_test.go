package sum

import "testing"

func TestNegativeNumbers(t *testing.T) {
	if got := Sum([]int{-4, 1}); got != -3 {
		t.Errorf("got %d, want -3", got)
	}
}

func TestManyNumbers(t *testing.T) {
	if got := Sum([]int{10, 20, 30, 40}); got != 100 {
		t.Errorf("got %d, want 100", got)
	}
}
