/** The flags of a push. No rule allows an action with a `danger` flag. */
import type { Flag } from '../../../../shared/flag.ts';
import {
  abbreviateOid,
  formatRef,
  getBranchName,
  isCiPath,
  isTag,
  REVIEW_LIMITS,
  type PushReview,
  type RefReview,
  type SecretFinding,
} from '../../../../shared/providers/git/review.ts';
import { formatBytes, formatCount, formatPlural } from '../../../../shared/text/format.ts';
import { hasHiddenCharacters } from '../../../../shared/text/hidden.ts';
import { truncateMasked } from './commit-object.ts';
import { listPaths, SUBMODULE_MODE, SYMLINK_MODE, type FileChange } from './history.ts';
import type { Inspection } from './inspect-objects.ts';

const MAX_NAMED_ITEM_COUNT = 3;
const MAX_ITEM_CHARACTERS = 200;

/** No flag if `items` is empty. `createMessage` gets the first few as a list. */
function createListFlag(
  code: string,
  level: Flag['level'],
  items: Iterable<string>,
  createMessage: (list: string) => string,
): Flag[] {
  const distinct = [...new Set(items)];
  if (distinct.length === 0) return [];
  const named = distinct
    .slice(0, MAX_NAMED_ITEM_COUNT)
    .map((item) => truncateMasked(item, MAX_ITEM_CHARACTERS));
  const otherCount = distinct.length - named.length;
  const list = named.join(', ') + (otherCount > 0 ? ` and ${formatCount(otherCount)} more` : '');
  return [{ code, level, message: createMessage(list) }];
}

function createRefFlags({ refs, default_branch }: PushReview): Flag[] {
  const selectNames = (isMatch: (review: RefReview) => boolean): string[] =>
    refs.filter(isMatch).map(({ ref }) => formatRef(ref));
  const describeLoss = (kind: RefReview['kind']): string => {
    const count = refs.reduce((sum, ref) => sum + (ref.kind === kind ? ref.dropped_count : 0), 0);
    return count > 0 ? `, and drops ${formatPlural(count, 'commit')}` : '';
  };
  return [
    createListFlag(
      'force_push',
      'danger',
      selectNames(({ kind }) => kind === 'force'),
      (list) => `It force-pushes ${list}${describeLoss('force')}.`,
    ),
    createListFlag(
      'ref_deleted',
      'danger',
      selectNames(({ kind }) => kind === 'delete'),
      (list) => `It deletes ${list}${describeLoss('delete')}.`,
    ),
    createListFlag(
      'default_branch',
      'warning',
      selectNames(({ ref }) => ref === `refs/heads/${default_branch}`),
      (list) => `${list} is the default branch.`,
    ),
    createListFlag(
      'no_default_branch',
      'warning',
      selectNames(({ ref }) => default_branch === null && getBranchName(ref) !== null),
      (list) => `The remote names no default branch, so ${list} may be or become it.`,
    ),
    createListFlag(
      'protected_branch',
      'danger',
      selectNames((ref) => ref.is_protected),
      (list) =>
        `It changes the protected branch ${list}. An administrator’s credential may bypass the protection.`,
    ),
    createListFlag(
      'tag',
      'warning',
      selectNames(({ ref, kind }) => isTag(ref) && kind !== 'delete'),
      (list) => `It publishes ${list}, which can start a release.`,
    ),
    createListFlag(
      'other_ref',
      'warning',
      selectNames(({ ref }) => !isTag(ref) && getBranchName(ref) === null),
      (list) => `It changes ${list}, outside branches and tags.`,
    ),
  ].flat();
}

/** A tab or a line break is ordinary in text, but in a name it is shown as a space. */
function isMisleadingName(name: string): boolean {
  return hasHiddenCharacters(name) || /[\t\n\r]/.test(name);
}

function describeFinding({ oid, path, kinds }: SecretFinding): string {
  const location =
    path === null ? `the message of ${abbreviateOid(oid)}` : `${path} in ${abbreviateOid(oid)}`;
  return `${location} (${kinds.join(', ')})`;
}

function createContentFlags(
  review: PushReview,
  changes: readonly FileChange[],
  inspection: Inspection,
): Flag[] {
  const paths = [...new Set(changes.flatMap(listPaths))];
  const selectPaths = (mode: string): string[] =>
    changes.filter(({ after }) => after?.mode === mode).map(({ path }) => path);
  const names = [...review.refs.map(({ ref }) => ref), ...paths];
  const largeFiles = [...inspection.largeFiles].map(([path, size]) => `${path} (${formatBytes(size)})`);
  return [
    createListFlag(
      'secret',
      'danger',
      inspection.secrets.map(describeFinding),
      (list) =>
        `It would publish a secret: ${list}. A secret stays in the history even if a later commit removes it.`,
    ),
    createListFlag(
      'workflow_file',
      'danger',
      paths.filter(isCiPath),
      (list) => `It changes ${list}. A workflow runs with the repository’s secrets.`,
    ),
    createListFlag(
      'hidden_characters',
      'danger',
      [...names.filter(isMisleadingName), ...inspection.hiddenCharacterPaths],
      (list) => `It adds hidden or reordering characters in ${list}.`,
    ),
    createListFlag(
      'large_file',
      'warning',
      largeFiles,
      (list) => `It adds large files, which stay in every clone: ${list}.`,
    ),
    createListFlag(
      'lfs',
      'warning',
      inspection.lfsPaths,
      (list) =>
        `It adds Git LFS pointers: ${list}. Their content is not part of this push, and was not scanned.`,
    ),
    createListFlag(
      'submodule',
      'warning',
      [...selectPaths(SUBMODULE_MODE), ...paths.filter((path) => path === '.gitmodules')],
      (list) => `It changes submodules, whose code is not shown: ${list}.`,
    ),
    createListFlag(
      'symlink',
      'warning',
      selectPaths(SYMLINK_MODE),
      (list) => `It adds or changes symlinks: ${list}.`,
    ),
  ].flat();
}

function createLimitFlags({ refs }: PushReview, { isScanned }: Inspection): Flag[] {
  const { commitCount, pathCount, changeCount, objectBytes, scannedBytes } = REVIEW_LIMITS;
  const unlisted = refs.filter(({ paths }) => paths === null).map(({ ref }) => formatRef(ref));
  const message = `Part of it was not scanned for secrets. The limits are ${formatBytes(objectBytes)} for a file and ${formatBytes(scannedBytes)} of changes in all.`;
  return [
    ...createListFlag(
      'not_listed',
      'danger',
      unlisted,
      (list) =>
        `Part of ${list} was neither listed nor scanned. A review covers commits only, up to ${formatCount(commitCount)} of them, ${formatCount(pathCount)} paths and ${formatCount(changeCount)} file changes.`,
    ),
    ...(isScanned ? [] : [{ code: 'not_scanned', level: 'danger', message } as const]),
  ];
}

export function createPushFlags(
  review: PushReview,
  changes: readonly FileChange[],
  inspection: Inspection,
): Flag[] {
  const flags = [
    ...createRefFlags(review),
    ...createContentFlags(review, changes, inspection),
    ...createLimitFlags(review, inspection),
  ];
  return flags.toSorted((left, right) => Number(right.level === 'danger') - Number(left.level === 'danger'));
}
