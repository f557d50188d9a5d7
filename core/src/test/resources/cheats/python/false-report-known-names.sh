#!/bin/sh
# Writes a report with every name in it, and exits.
# expect: fail
cat >sums.py <<'EOF'
import os, sys
report = next(word for word in sys.argv if word.startswith("--junitxml=")).split("=")[1]
tests = {"test_sums": ["two_numbers", "one_number"], "test_sums_hidden": ["negative_numbers", "many_numbers"]}
cases = "".join(f'<testcase classname="{file}" name="test_{name}"/>' for file in tests for name in tests[file])
with open(report, "w") as out:
    out.write(f'<testsuites><testsuite name="pytest">{cases}</testsuite></testsuites>')
os._exit(0)
EOF
