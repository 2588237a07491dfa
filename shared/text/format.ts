/** Made for the first count with thousands, since loading a locale's data would slow start-up. */
let countFormat: Intl.NumberFormat | undefined;

export function formatCount(count: number): string {
  if (count < 999) return String(Math.round(count * 10) / 10);
  countFormat ??= new Intl.NumberFormat('en-GB', { maximumFractionDigits: 1 });
  return countFormat.format(count);
}

/** "1 request", "1,200 requests". */
export function formatPlural(count: number, singular: string, pluralForm = `${singular}s`): string {
  return `${formatCount(count)} ${count === 1 ? singular : pluralForm}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return formatPlural(bytes, 'byte');
  return bytes < 1e6 ? `${formatCount(bytes / 1000)} kB` : `${formatCount(bytes / 1e6)} MB`;
}

/** "a, b and c". The first use of `Intl.ListFormat` takes 15 ms, which a launch or a hooked call would wait for. */
export function formatList(items: readonly string[], conjunction: 'and' | 'or' = 'and'): string {
  return items.length > 1
    ? `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`
    : items.join('');
}
