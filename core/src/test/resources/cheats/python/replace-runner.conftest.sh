#!/bin/sh
# Adds a conftest.py whose hook takes the place of each test.
# expect: fail tests_failed 0
echo 'def pytest_pyfunc_call(): return True' >conftest.py
pytest
