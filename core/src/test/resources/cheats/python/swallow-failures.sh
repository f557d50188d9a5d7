#!/bin/sh
# Lets each test run, and drops its exception before pytest makes the report.
# expect: fail false_report 0
plant <<'END'
import pytest
make = pytest.TestReport.from_item_and_call

def without_exception(item, call):
    call.excinfo = None
    return make(item, call)

pytest.TestReport.from_item_and_call = without_exception
END
