/** Adds up the numbers. */
export function sum(numbers: readonly number[]): number {
  throw new Error("not implemented");
}
