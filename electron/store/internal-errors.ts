import { Refusal } from '../../shared/refusal.ts';

/** SQLite's primary result codes. */
const SQLITE = { ioError: 10, corrupt: 11, full: 13 };

/** Converts an unexpected `error` into a refusal. Its message is omitted, since it may quote a secret. */
export function toInternalErrorRefusal(
  error: unknown,
  advice = 'Repeat a proposal only under the same idempotency key.',
): Refusal {
  const code = error instanceof Error && 'errcode' in error ? Number(error.errcode) & 0xff : 0;
  if (code === SQLITE.full || code === SQLITE.ioError) {
    return new Refusal(
      'storage_failed',
      'Countersign cannot write to its disk, which may be full. This request changed nothing; try again once there is room.',
    );
  }
  if (code === SQLITE.corrupt) {
    return new Refusal(
      'storage_damaged',
      "Countersign's database is damaged. The principal can restore it from a backup.",
    );
  }
  return new Refusal('internal_error', `Countersign had an internal error. ${advice}`);
}
