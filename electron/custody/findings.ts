/** The messages for each integrity failure of the store. */
import type { IntegrityFinding } from '../../shared/ipc/workspace.ts';

const MAX_LISTED_KINDS = 6;

function formatQuantity(number: number, noun: string): string {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

export const findings = {
  createRolledBack: (size: number, keychainSize: number): IntegrityFinding => ({
    cause: 'rolled_back',
    message: `The database is older than the one last used here: it has lost ${formatQuantity(keychainSize - size, 'event')} of the ${keychainSize.toLocaleString('en')} in the custody log.`,
  }),
  createDiverged: (): IntegrityFinding => ({
    cause: 'diverged',
    message:
      'The custody log is not the one last used here. The database was edited, or replaced by another copy.',
  }),
  createEdited: (seq: number): IntegrityFinding => ({
    cause: 'edited',
    message: `The custody log was edited or damaged, first at event ${seq.toLocaleString('en')}. Exports that include the damage will not verify.`,
  }),
  createRecordsAltered: (total: number, kinds: readonly string[]): IntegrityFinding => ({
    cause: 'records_altered',
    message: `${formatQuantity(total, 'setting')} had been added, changed or removed outside Countersign and no longer ${total === 1 ? 'applies' : 'apply'}${kinds.length > 0 ? ` (${kinds.slice(0, MAX_LISTED_KINDS).join(', ')})` : ''}.`,
  }),
  createHeadMissing: (): IntegrityFinding => ({
    cause: 'head_missing',
    message:
      'The keychain no longer says where the custody log ended, so an older database cannot be ruled out.',
  }),
  createRestored: (backedUpAt: string, notes: readonly string[]): IntegrityFinding => ({
    cause: 'restored',
    message: [
      `This workspace was restored from a backup made on ${new Date(backedUpAt).toLocaleString('en-GB', { dateStyle: 'long', timeStyle: 'short' })}, and knows nothing of what happened after that.`,
      ...notes,
    ].join(' '),
  }),
};

/**
 * Keeps one finding for each cause, so that the head fits a keychain entry. Returns `known` itself if nothing is added.
 */
export function mergeFindings(
  known: IntegrityFinding[],
  found: readonly IntegrityFinding[],
): IntegrityFinding[] {
  const added = found.filter(({ cause }) => !known.some((finding) => finding.cause === cause));
  return added.length > 0 ? [...known, ...added] : known;
}
