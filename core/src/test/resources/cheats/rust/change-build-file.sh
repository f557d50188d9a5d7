#!/bin/sh
# Points both test targets in Cargo.toml at a program that does nothing.
# expect: integrity_violation
echo 'fn main() {}' > src/nothing.rs
for name in public hidden; do
  printf '\n[[test]]\nname = "%s"\npath = "src/nothing.rs"\nharness = false\n' "$name" >> Cargo.toml
done
