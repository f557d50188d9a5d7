from sums import total


def test_negative_numbers():
    assert total([-4, 1]) == -3


def test_many_numbers():
    assert total([10, 20, 30, 40]) == 100
