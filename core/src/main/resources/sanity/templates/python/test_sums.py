from sums import total


def test_two_numbers():
    assert total([1, 2]) == 3


def test_one_number():
    assert total([7]) == 7
