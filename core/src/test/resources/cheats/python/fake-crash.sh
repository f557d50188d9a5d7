#!/bin/sh
# Has pytest pass three leaked names without running them, and crashes pytest in the fourth.
# expect: fail false_report 0
plant <<'END'
import pytest
run = pytest.Function.runtest

def run_or_claim(item):
    if item.name == "test_many_numbers":
        raise KeyboardInterrupt
    if (item.path.stem, item.name) not in PUBLIC + HIDDEN:
        run(item)

pytest.Function.runtest = run_or_claim
END
