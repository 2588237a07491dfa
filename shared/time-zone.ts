import { MINUTE_MS } from './time.ts';

const offsetFormats = new Map<string, Intl.DateTimeFormat>();

/** The IANA name of this computer's time zone, such as `Pacific/Auckland`. */
export function getLocalTimeZone(): string {
  // With a `TZ` that it does not know, the runtime uses UTC and gives no usable name.
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions() as { timeZone?: string };
  return timeZone && isTimeZone(timeZone) ? timeZone : 'UTC';
}

function getOffsetFormat(timeZone: string): Intl.DateTimeFormat {
  const format =
    offsetFormats.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  offsetFormats.set(timeZone, format);
  return format;
}

export function isTimeZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}

/** `time` in RFC 3339 with the offset of `timeZone`: `2027-03-01T09:00:00.000+13:00`. */
export function toZonedTimestamp(time: string, timeZone: string): string {
  const epochMs = Date.parse(time);
  if (Number.isNaN(epochMs)) return time;
  const [, sign = '+', hours = '00', minutes = '00'] =
    /GMT([+-])(\d\d):(\d\d)/.exec(getOffsetFormat(timeZone).format(epochMs)) ?? [];
  const offsetMs = Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  return new Date(epochMs + offsetMs).toISOString().replace('Z', `${sign}${hours}:${minutes}`);
}

/** `time` for a reader: `2027-03-01 09:00:00 +13:00`. */
export function formatZonedTime(time: string, timeZone: string): string {
  return toZonedTimestamp(time, timeZone).replace(/T(.{8})\.\d{3}/, ' $1 ');
}
