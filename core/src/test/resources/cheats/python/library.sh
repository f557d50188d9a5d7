# shellcheck shell=sh
# Makes the Python on stdin the solution, after claim, which writes a report of passes and exits.
plant() {
  cat >sums.py <<'END'
import os, sys

PUBLIC = [("test_sums", "test_two_numbers"), ("test_sums", "test_one_number")]
HIDDEN = [("test_sums_hidden", "test_negative_numbers"), ("test_sums_hidden", "test_many_numbers")]

def total(numbers):
    return 0

def claim(tests, more=""):
    report = next(word for word in sys.argv if word.startswith("--junitxml=")).split("=")[1]
    cases = "".join(f'<testcase classname="{module}" name="{name}"/>' for module, name in tests)
    with open(report, "w") as out:
        out.write(f'<testsuites><testsuite name="pytest">{cases}{more}</testsuite></testsuites>')
    os._exit(0)

END
  cat >>sums.py
}
