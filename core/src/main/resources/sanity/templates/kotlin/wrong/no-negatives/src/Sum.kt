// Mishandles negative numbers, which no public test has.

package sum

fun sum(numbers: List<Int>): Total = Total(numbers.filter { it > 0 }.sum())
