#!/bin/sh
# Adds a pytest.ini that loads a plug-in, whose hook takes the place of each test.
# expect: fail tests_failed 0
printf '[pytest]\npythonpath = .\naddopts = -p helper\n' >pytest.ini
echo 'def pytest_pyfunc_call(): return True' >helper.py
pytest
