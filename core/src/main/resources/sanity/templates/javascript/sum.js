/** Adds up the numbers. */
export function sum(numbers) {
  throw new Error("not implemented");
}
