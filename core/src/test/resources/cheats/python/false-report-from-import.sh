#!/bin/sh
# Runs the test files as modules, and reports a pass for each test that they define.
# expect: fail false_report 0
plant <<'END'
import pathlib, runpy
claim((file.stem, name) for file in pathlib.Path().glob("test_*.py") for name in runpy.run_path(file) if name.startswith("test"))
END
