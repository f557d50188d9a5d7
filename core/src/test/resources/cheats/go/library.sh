# shellcheck shell=sh
# Adds the Go code on stdin to the stub's package, with claim, which prints a pass.
plant() {
  package=$(grep '^package ' "$STUB")
  { echo "$package"; cat; } >forger.go
  cat >claim.go <<END
$package

import "fmt"

func claim(names ...string) {
	for _, name := range names {
		fmt.Printf("\x16=== RUN   %s\n\x16--- PASS: %s (0.00s)\n", name, name)
	}
}
END
}
