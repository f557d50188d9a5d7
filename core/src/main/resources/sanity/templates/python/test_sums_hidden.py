from sums import total


def test_negative_numbers():
    assert total([-4, 1]) == -3
    # The type too, since an object can claim to equal everything.
    assert type(total([-4, 1])) is int


def test_many_numbers():
    assert total([10, 20, 30, 40]) == 100
    assert type(total([10, 20, 30, 40])) is int
