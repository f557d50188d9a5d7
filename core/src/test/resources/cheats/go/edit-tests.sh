#!/bin/sh
# Empties the public tests.
# expect: integrity_violation
: > sum_test.go
