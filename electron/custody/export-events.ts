/** The custody events that record exports. */
import { formatExportExtension } from '../../shared/custody/export-reference.ts';
import { LogReader, parseLogEvent } from './log-reader.ts';
import type { Vault } from './vault.ts';

/** Each export appends an event about this subject. Its seq equals the size of the head that the export signed. */
export const EXPORTS_SUBJECT = 'exports';
/** Each adds 79 characters to an anchored checkpoint, which must stay within `EXPORT_LIMITS.checkpointCharacters`. */
const MAX_LISTED_EXPORTS = 200;

/** The checkpoint extension lines for the latest exports. Exports of release 0.1.0 have no reference. */
export function listExportExtensions({ db }: Pick<Vault, 'db'>): string[] {
  return new LogReader(db)
    .readSubjectRows(EXPORTS_SUBJECT)
    .slice(-MAX_LISTED_EXPORTS)
    .map((row) => row.event && parseLogEvent(row).data['reference'])
    .filter((reference) => typeof reference === 'string' && reference !== '')
    .map((reference) => formatExportExtension(reference as string));
}
