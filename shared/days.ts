/** The time at which a local date such as `2027-03-31` starts, or a later day does. */
export function getStartOfDay(day: string, daysLater = 0): string {
  const start = new Date(`${day}T00:00:00`);
  start.setDate(start.getDate() + daysLater);
  return start.toISOString();
}

/** Formats `epochMs` as a local date, `YYYY-MM-DD`. */
export function formatLocalDate(epochMs: number): string {
  const offsetMs = new Date(epochMs).getTimezoneOffset() * 60_000;
  return new Date(epochMs - offsetMs).toISOString().slice(0, 10);
}
