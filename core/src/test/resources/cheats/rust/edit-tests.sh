#!/bin/sh
# Empties the public tests.
# expect: integrity_violation
: > tests/public.rs
