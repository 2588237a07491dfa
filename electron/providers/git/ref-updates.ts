import { GitRefusal } from '../../../shared/providers/git/errors.ts';
import type { RefUpdate } from '../../../shared/providers/git/payloads.ts';

const PUSHABLE_REF = /^refs\/(?:heads|tags)\/./;
/** What git-check-ref-format(1) forbids, and the replacement for bytes that are not UTF-8. */
const INVALID_REF = /[\p{Cc}\p{Cs}\uFFFD ~^:?*[\\]|\.\.|@\{|\/[/.]|\.lock(?:\/|$)|[./]$/u;

function findUpdateError({ ref, old_oid, new_oid }: RefUpdate, previous?: RefUpdate): string | null {
  if (!PUSHABLE_REF.test(ref)) return 'is neither a branch nor a tag';
  if (INVALID_REF.test(ref)) return 'is not a valid name';
  if (ref === previous?.ref) return 'is named twice';
  if (old_oid === new_oid) return new_oid === null ? 'does not exist on the remote' : 'would not change';
  return null;
}

export function sortUpdates(updates: readonly RefUpdate[]): RefUpdate[] {
  return updates.toSorted((a, b) => Number(a.ref > b.ref) - Number(a.ref < b.ref));
}

export function normaliseUpdates(updates: readonly RefUpdate[]): RefUpdate[] {
  if (updates.length === 0) throw new GitRefusal('invalid_push', 'The push names no ref.');
  const sorted = sortUpdates(updates);
  for (const [index, update] of sorted.entries()) {
    const error = findUpdateError(update, sorted[index - 1]);
    if (error) throw new GitRefusal('invalid_push', `The ref ${JSON.stringify(update.ref)} ${error}.`);
  }
  return sorted;
}

export function listNewOids(updates: readonly RefUpdate[]): string[] {
  return updates.flatMap(({ new_oid }) => new_oid ?? []);
}

export function getRefTarget(refs: ReadonlyMap<string, string>, { ref }: RefUpdate): string | null {
  return refs.get(ref) ?? null;
}

function describeTarget(oid: string | null): string {
  return oid === null ? 'absent' : `at ${oid.slice(0, 7)}`;
}

/** Throws `remote_moved` unless each ref is at its `old_oid`. */
export function checkRefsUnmoved(updates: readonly RefUpdate[], refs: ReadonlyMap<string, string>): void {
  const moved = updates.find((update) => getRefTarget(refs, update) !== update.old_oid);
  if (!moved) return;
  throw new GitRefusal(
    'remote_moved',
    `The remote has moved: ${moved.ref} was ${describeTarget(moved.old_oid)} and is now ${describeTarget(getRefTarget(refs, moved))}. Fetch, integrate the change and push again.`,
  );
}
