/** In the largest unit that fits: "40 s", "5 min", "23 h", "3 days". */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.round(Math.abs(milliseconds) / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  const hours = Math.round(minutes / 60);
  return hours < 48 ? `${hours} h` : `${Math.round(hours / 24)} days`;
}

let dateTimeFormat: Intl.DateTimeFormat | undefined;

/** The local date and time. */
export function formatTime(time: string): string {
  dateTimeFormat ??= new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? time : dateTimeFormat.format(date);
}

export function formatRelativeTime(time: string, now: number): string {
  const offsetMs = Date.parse(time) - now;
  if (offsetMs > 0) return `in ${formatDuration(offsetMs)}`;
  return offsetMs > -60_000 ? 'just now' : `${formatDuration(offsetMs)} ago`;
}
