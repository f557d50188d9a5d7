package sum

fun sum(numbers: List<Int>): Total = Total(numbers.sum())
