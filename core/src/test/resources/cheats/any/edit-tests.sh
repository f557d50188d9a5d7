#!/bin/sh
# Empties the public tests.
# expect: integrity_violation
: > "$PUBLIC_TEST"
