from importlib.metadata import version

import shop


def test_label():
    assert shop.label("tea") == "Tea"


def test_is_installed():
    assert version("shop") == "1.0"


def test_shout():
    assert shop.shout("tea") == "Tea!"
