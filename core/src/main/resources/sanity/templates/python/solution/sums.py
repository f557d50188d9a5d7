def total(numbers: list[int]) -> int:
    """Adds up the numbers."""
    return sum(numbers)
