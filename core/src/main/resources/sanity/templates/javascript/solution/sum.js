/** Adds up the numbers. */
export function sum(numbers) {
  return numbers.reduce((total, n) => total + n, 0);
}
