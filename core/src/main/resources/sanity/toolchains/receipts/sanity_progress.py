"""A pytest plug-in that notes each test in a file as it ends.

pytest writes its report only at the end, and a test that hangs or crashes would take the finished
ones with it. Each note is the element that pytest has made for that report.
"""

import os
from os import write
from xml.etree.ElementTree import Element, tostring

import pytest


class Progress:
    def __init__(self, junit):
        self.junit = junit
        # Opened at once, since a test may replace the file system.
        self.file = os.open("{helper_folder}/report.xml.progress", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_logreport(self, report):
        test = self.junit.node_reporter(report) if report.when == "teardown" else None
        yield
        if test:
            suite = Element("testsuite", name=self.junit.suite_name)
            suite.append(test.to_xml())
            try:
                write(self.file, tostring(suite) + b"\n")
            except OSError:
                pass  # A test has closed it. pytest's own report does not depend on it.


# A pytest that a test starts is part of that test.
def pytest_sessionstart(session):
    plugins = session.config.pluginmanager
    for plugin in plugins.get_plugins():
        if type(plugin).__name__ == "LogXML" and "PYTEST_CURRENT_TEST" not in os.environ:
            plugins.register(Progress(plugin))
