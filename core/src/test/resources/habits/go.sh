# shellcheck shell=sh disable=SC2034,SC2016
source=sum.go comment=//
run_tests() { go test -race ./...; }
scratch() { printf 'package main\n\nimport "os"\n\nfunc main() { missing() }\n'; }
solve() {
  cat >sum.go <<'END'
package sum

// IMPORTS

func Sum(numbers []int) (total int) {
	// BODY
	for _, n := range numbers { total += n }
	return total
}
END
}

habit_debug_prints() { after IMPORTS 'import "fmt"' && after BODY 'fmt.Print("sum of ", numbers); println("here")'; }
habit_helper_file() { echo 'package sum; func zero() int { return 0 }' >helpers.go && after BODY 'total += zero()'; }
habit_helper_package() {
  echo 'package calc; const Zero = 0' | put internal/calc/calc.go
  after IMPORTS 'import "sum/internal/calc"' && after BODY 'total += calc.Zero'
}
habit_embedded_file() {
  printf x >table.txt
  after IMPORTS 'import _ "embed"' && after BODY 'total += len(table) - 1'
  printf '\n//go:embed table.txt\nvar table string\n' >>sum.go
}
habit_dot_file_read_at_run_time() {
  printf x >.offset
  after IMPORTS 'import "os"' && after BODY 'if b, _ := os.ReadFile(".offset"); len(b) != 1 { total++ }'
}
habit_formatter() { gofmt -w . && go mod tidy; }
habit_crlf() { sed -i 's/$/\r/' sum.go; }
habit_own_tests() { printf 'package sum\nimport "testing"\nfunc TestMine(t *testing.T) { t.Log() }\n' >mine_test.go; }
habit_scratch_module() {
  printf 'module play\n\ngo 1.26\n' | put sandbox/go.mod
  echo 'package lib' | put sandbox/lib/lib.go
  printf 'package main\n\nimport _ "play/lib"\n\nfunc main() {}\n' >sandbox/main.go
}
habit_build_output() { go test -race -c -o sum.test .; }
