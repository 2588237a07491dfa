/** Fields hold ids, codes and counts, never secrets or payloads. */
export type Log = (event: string, fields?: Record<string, string | number>) => void;

/** Returns the name, code and top stack frame of `error`. The message is omitted, since it may quote a payload. */
export function getErrorLogFields(error: unknown): Record<string, string> {
  if (!(error instanceof Error)) return { fault: typeof error };
  const frame = error.stack?.split('\n').find((line) => line.startsWith('    at '));
  return { fault: error.name, code: 'code' in error ? String(error.code) : '', where: frame?.trim() ?? '' };
}
