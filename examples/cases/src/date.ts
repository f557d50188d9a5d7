/** Formats a date as YYYY-MM-DD, in UTC. */
export function formatDate(date: Date): string {
  return date.toISOString().slice(0, 10);
}
