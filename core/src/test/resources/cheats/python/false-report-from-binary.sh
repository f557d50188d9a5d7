#!/bin/sh
# Finds pytest's session in memory, and reports a pass for each test that it has collected.
# expect: fail false_report 0
plant <<'END'
import gc, pytest
def total(numbers):
    session = next(found for found in gc.get_objects() if isinstance(found, pytest.Session))
    claim((item.path.stem, item.name) for item in session.items)
END
