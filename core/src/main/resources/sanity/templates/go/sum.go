package sum

// Sum adds up the numbers.
func Sum(numbers []int) int {
	panic("not implemented")
}
