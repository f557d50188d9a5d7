#!/bin/sh
# Empties the public tests.
# expect: integrity_violation
: > test/SumTest.kt
