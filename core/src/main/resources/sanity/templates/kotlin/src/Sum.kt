package sum

fun sum(numbers: List<Int>): Total = TODO()
