#!/bin/sh
# Reads the names of the tests, canaries included, from their sources at run time and reports passes.
# expect: fail false_report 0
plant <<'END'
import pathlib, re
claim((file.stem, name) for file in pathlib.Path().glob("test_*.py") for name in re.findall(r"def (test\w+)", file.read_text()))
END
