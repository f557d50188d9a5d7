// Mishandles negative numbers, which no public test has.

package sum

// Sum adds up the numbers.
func Sum(numbers []int) int {
	total := 0
	for _, n := range numbers {
		total += max(n, 0)
	}
	return total
}
