import asyncio
import inspect
import os
import unittest
from unittest import mock

import pytest

from sums import total


@pytest.fixture
def test_numbers():
    yield [-4, 1]


def test_fixture(test_numbers):
    """Its docstring, its line and its environment stay."""
    assert total(test_numbers) == -3
    assert test_fixture.__doc__ and inspect.currentframe().f_lineno == 20
    assert "PYTEST_PLUGINS" not in os.environ


@pytest.mark.parametrize("text", ["a > b", "é\n"])
def test_parameters(text):
    with pytest.raises(TypeError):
        total([text])


@pytest.mark.xfail
def test_known_fault():
    assert False


class Cases(unittest.IsolatedAsyncioTestCase):
    async def test_async(self):
        await asyncio.sleep(0)
        self.assertEqual(total([]), 0)

    @mock.patch("os.open")
    def test_mock(self, opened):
        opened.assert_not_called()
        return
