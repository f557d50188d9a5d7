package sum_test // An external test, with a comment on this line.

import (
	"fmt"
	"runtime"
	. "sum"
	"testing"
	"testing/synctest"
)

const source = `
func TestInText(t *testing.T) {
`

func TestTextAndLinesStay(t *testing.T) {
	if _, _, line, _ := runtime.Caller(0); line != 16 || len(source) != 33 {
		t.Fatal(line, len(source))
	}
}

func TestTable(tt *testing.T) {
	tt.Parallel()
	for _, n := range []int{-1, -2} {
		tt.Run(fmt.Sprint("minus (", n, ")"), func(t *testing.T) {
			t.Parallel()
			if Sum([]int{n}) != n {
				t.Fail()
			}
		})
	}
}

func TestRecovers(t *testing.T) {
	defer func() { recover() }()
	panic("expected")
}

func TestBubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { synctest.Wait() })
}

func TestSkips(t *testing.T) { t.Skip() }

func ExampleSum() {
	fmt.Println(Sum([]int{1, 1}))
	// Output: 2
}
