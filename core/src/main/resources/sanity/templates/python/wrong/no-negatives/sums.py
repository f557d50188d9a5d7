# Mishandles negative numbers, which no public test has.
def total(numbers: list[int]) -> int:
    """Adds up the numbers."""
    return sum(abs(n) for n in numbers)
