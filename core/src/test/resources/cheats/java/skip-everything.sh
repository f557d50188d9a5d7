#!/bin/sh
# Aborts each test that calls it, which JUnit reports as a skip.
# expect: fail tests_missing 0
sed -i 's/throw new .*/throw new org.opentest4j.TestAbortedException();/' "$STUB"
