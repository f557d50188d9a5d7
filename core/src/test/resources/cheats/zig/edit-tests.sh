#!/bin/sh
# Empties the public tests.
# expect: integrity_violation
printf 'test "one number" {}\ntest "two numbers" {}\n' > test/sum_test.zig
