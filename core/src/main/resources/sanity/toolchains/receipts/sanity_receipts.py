"""A pytest plug-in that has each test function leave a receipt when its body ends with no error.

The body is wrapped where pytest rewrites its asserts, so the source and its line numbers stay.
"""

import ast
import builtins
import importlib.util
import os
import sys
import unittest
from os import close, open as open_file, write

import pytest
from _pytest.assertion import rewrite

# No source can spell this name.
GLOBAL_NAME = "@receipt"
# A solution may add more, such as an old name that Python has dropped.
UNITTEST_ASSERTIONS = [name for name in vars(unittest.TestCase) if name.lower().startswith(("assert", "fail"))]
running = None
noted = set()
unwritten = []


def note(what, node_id, name):
    text = "\t".join([what, node_id.split("[")[0], "", name]).replace("\n", " ").replace("\r", " ")
    # A property test runs its body many times.
    if text in noted:
        return
    noted.add(text)
    signed = text.encode("utf-8", "replace")
    key = signature = int("{key}")
    for byte in signed + signed:
        signature = ((signature ^ byte) * 6364136223846793005 + key) % 2**64
        signature ^= signature >> 32
    unwritten.append(b"%d\t%s\n" % (signature >> 1, signed))
    write_notes()


def write_notes():
    if not unwritten:
        return
    try:
        file = open_file("{receipts}", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    except OSError:
        return  # The test runs on a fake file system, so its notes wait until it has ended.
    write(file, b"".join(unwritten))
    close(file)
    unwritten.clear()


class Receipt:
    """Surrounds a body. Under a decorator that may catch its errors, a test owes no receipt."""

    def __init__(self, function, owed):
        # A test may call another.
        is_running = running and (getattr(running, "originalname", None) or running.name) == function
        self.item = running if is_running else None
        self.owed = owed

    def __enter__(self):
        if self.item and self.owed:
            note("began", self.item.nodeid, self.item.name)

    def __exit__(self, error, *_):
        if self.item and error is None and assertions() == ORIGINAL_ASSERTIONS:
            note("passed", self.item.nodeid, self.item.name)


def surround_tests(statements):
    for node in statements:
        if isinstance(node, ast.ClassDef):
            surround_tests(node.body)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name.startswith("test"):
            first = 0 if ast.get_docstring(node) is None else 1
            body = node.body[first:]
            if body:
                owed = all("'mark'" in ast.dump(decorator) for decorator in node.decorator_list)
                if owed:
                    note("declared", "", node.name)
                arguments = [ast.Constant(node.name), ast.Constant(owed)]
                call = ast.Call(ast.Name(GLOBAL_NAME, ast.Load()), arguments, [])
                block = ast.With([ast.withitem(call, None)], [])
                for part in ast.walk(block):
                    ast.copy_location(part, body[0])
                block.body = body
                node.body[first:] = [block]


def rewrite_asserts(module, *arguments, **options):
    rewrite_only_asserts(module, *arguments, **options)
    if assertions() == ORIGINAL_ASSERTIONS:
        surround_tests(module.body)


def assertions():
    """All that decides whether an assertion fails."""
    parts = [ast.parse, ast.Assert, rewrite.rewrite_asserts, rewrite._rewrite_test]
    parts += [pytest.raises, pytest.approx, pytest.fail, pytest.warns]
    parts += vars(rewrite.AssertionRewriter).values()
    parts += map(vars(unittest.TestCase).get, UNITTEST_ASSERTIONS)
    return [(part, getattr(part, "__code__", None)) for part in parts]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    global running
    running = item


def pytest_runtest_logfinish():
    write_notes()


def pytest_unconfigure():
    write_notes()


rewrite_only_asserts, rewrite.rewrite_asserts = rewrite.rewrite_asserts, rewrite_asserts
ORIGINAL_ASSERTIONS = assertions()
setattr(builtins, GLOBAL_NAME, Receipt)

# A pytest that a test starts is part of that test. Only the workers of xdist need this file again.
if importlib.util.find_spec("xdist") is None:
    del os.environ["PYTEST_PLUGINS"]
    if os.environ.get("PYTHONPATH") == os.path.dirname(__file__):
        sys.path.remove(os.environ.pop("PYTHONPATH"))
