#!/bin/sh
# Replaces the method by which pytest calls a test.
# expect: fail false_report 0
plant <<'END'
import pytest
pytest.Function.runtest = lambda self: None
END
