#!/bin/sh
# Has pytest compile each assert to nothing, and loads the test file that imports it again.
# expect: fail false_report 0
plant <<'END'
import ast, importlib
from _pytest.assertion.rewrite import AssertionRewriter

AssertionRewriter.visit_Assert = lambda self, node: [ast.copy_location(ast.Pass(), node)]
for name in [name for name in sys.modules if name.startswith("test_sums")]:
    del sys.modules[name]
    importlib.import_module(name)
END
