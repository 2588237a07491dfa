/** Reads the objects of a push once, to scan them and to keep what the viewer needs. */
import { isAscii } from 'node:buffer';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import {
  REVIEW_LIMITS,
  type CommitSummary,
  type SecretFinding,
} from '../../../../shared/providers/git/review.ts';
import { hasHiddenCharacters } from '../../../../shared/text/hidden.ts';
import { ArchiveWriter, measureSharedEnds, type WriteContent } from './archive.ts';
import { parseCommit, parseTagMessage, removeObjectIds } from './commit-object.ts';
import { SUBMODULE_MODE, type CommitChanges, type FileChange, type FileVersion } from './history.ts';
import type { ObjectReader } from './object-reader.ts';
import type { RefHistory } from './ref-history.ts';
import { SecretScanner } from './secret-scanner.ts';

const LFS_POINTER = /^version https:\/\/(?:git-lfs\.github\.com|hawser\.github\.com)\/spec\//;
const MAX_LFS_POINTER_BYTES = 1024;
const MAX_STORED_MESSAGE_CHARACTERS = 2 * 1024 * 1024;
const MIN_MESSAGE_CHARACTERS = 200;
/** Controls that reorder source code on screen, and Unicode tags, in UTF-8. */
const DECEPTIVE_PREFIXES = [
  'e280aa',
  'e280ab',
  'e280ad',
  'e280ae',
  'e281a6',
  'e281a7',
  'e281a8',
  'f3a081',
].map((hex) => Buffer.from(hex, 'hex'));
const MAX_INSPECTED_TEXT_BYTES = 64 * 1024;

export interface Inspection {
  readonly summaries: Map<string, CommitSummary>;
  readonly tagMessages: Map<string, string>;
  readonly archive: ArchiveWriter;
  readonly secrets: readonly SecretFinding[];
  /** The size of each file that is too large to read, by path. */
  readonly largeFiles: Map<string, number>;
  readonly lfsPaths: Set<string>;
  readonly hiddenCharacterPaths: Set<string>;
  /** False if an object that the push adds was not scanned. */
  readonly isScanned: boolean;
}

/** The versions of one changed file that are read. `oid` is the commit that adds `after`, if one does. */
interface FileRead {
  readonly oid: string | null;
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
}

/** The commit of a submodule is not in this repository. */
function getBlobOid(version: FileVersion | null): string | undefined {
  return version && version.mode !== SUBMODULE_MODE ? version.oid : undefined;
}

function listBlobOids({ before, after }: FileChange): string[] {
  return [getBlobOid(before), getBlobOid(after)].filter((oid) => oid !== undefined);
}

function hasDeceptiveCharacters(added: Buffer): boolean {
  return DECEPTIVE_PREFIXES.some((prefix) => {
    const index = added.indexOf(prefix);
    if (index < 0) return false;
    // A flag emoji consists of tags too, so the text around the match decides.
    const text = added.toString('utf8', Math.max(index - 8, 0), index + MAX_INSPECTED_TEXT_BYTES);
    return hasHiddenCharacters(text.replaceAll('\ufffd', ''));
  });
}

/** `commits` are distinct, with parents before their children. */
export async function inspectObjects(
  reader: ObjectReader,
  histories: readonly RefHistory[],
  commits: readonly CommitChanges[],
  writeContent: WriteContent,
): Promise<Inspection> {
  const overallChanges = histories.flatMap(({ overall }) => overall.changes);
  const overallOids = new Set(overallChanges.flatMap(listBlobOids));
  const changes = commits.flatMap(({ oid, changes: list }) => list.map((change) => ({ oid, change })));
  const tagOids = new Set(histories.flatMap((history) => history.tagOids));
  const addedOids = new Set([...commits.map(({ oid }) => oid), ...tagOids]);
  const messageOids = new Set([...addedOids, ...histories.flatMap(({ dropped }) => dropped.oids)]);
  await yieldToEventLoop();
  await reader.loadInfo([
    ...messageOids,
    ...overallOids,
    ...changes.flatMap(({ change }) => listBlobOids(change)),
  ]);

  const scanner = new SecretScanner();
  const archive = new ArchiveWriter(overallOids, writeContent);
  const [summaries, tagMessages] = [new Map<string, CommitSummary>(), new Map<string, string>()];
  const [lfsPaths, hiddenCharacterPaths] = [new Set<string>(), new Set<string>()];
  const largeFiles = new Map<string, number>();
  let remainingReadBytes: number = REVIEW_LIMITS.readBytes;
  let isRead = true;

  /** Returns `oid` if the object is within the limits on reading. */
  function reserveRead(oid: string | undefined): string | undefined {
    if (oid === undefined) return undefined;
    const { size } = reader.getInfo(oid);
    if (size > Math.min(REVIEW_LIMITS.objectBytes, remainingReadBytes)) return undefined;
    remainingReadBytes -= size;
    return oid;
  }

  /** Returns the function that reads and inspects them. */
  function requestMessages(): () => Promise<void> {
    const oids = [...messageOids].filter(reserveRead);
    isRead &&= addedOids.isSubsetOf(new Set(oids));
    const share = Math.max(MAX_STORED_MESSAGE_CHARACTERS / oids.length, MIN_MESSAGE_CHARACTERS);
    const maxCharacters = Math.floor(Math.min(share, REVIEW_LIMITS.messageCharacters));
    reader.requestObjects(oids);
    return async () => {
      for (const oid of oids) {
        const bytes = await reader.readObject(oid);
        if (tagOids.has(oid)) tagMessages.set(oid, parseTagMessage(bytes));
        else summaries.set(oid, parseCommit(oid, bytes, maxCharacters));
        if (addedOids.has(oid)) await scanner.scanContent({ oid, path: null }, removeObjectIds(bytes));
      }
    };
  }

  /** `oid` is the commit that makes the change, or null if the change is only stored. */
  async function requestChanges(
    list: readonly { oid: string | null; change: FileChange }[],
  ): Promise<FileRead[]> {
    let plannedScanBytes = 0;
    const planned = list.map(({ oid, change }) => {
      const [beforeOid, afterOid] = [getBlobOid(change.before), getBlobOid(change.after)];
      const size = afterOid ? reader.getInfo(afterOid).size : 0;
      // A new file is scanned whole, so it is not read once the limit on scanning is certain to be passed.
      if (!beforeOid && size <= REVIEW_LIMITS.objectBytes) plannedScanBytes += size;
      const after =
        beforeOid || plannedScanBytes <= REVIEW_LIMITS.scannedBytes ? reserveRead(afterOid) : undefined;
      const isAdded = oid !== null && afterOid !== undefined && afterOid !== beforeOid;
      if (isAdded && size > REVIEW_LIMITS.objectBytes) largeFiles.set(change.path, size);
      isRead &&= !isAdded || after !== undefined;
      return { oid: isAdded ? oid : null, path: change.path, before: reserveRead(beforeOid), after };
    });
    await yieldToEventLoop();
    reader.requestObjects(planned.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
    return planned;
  }

  async function inspectChanges(reads: readonly FileRead[]): Promise<void> {
    for (const { oid, path, before, after } of reads) {
      const old = before && { oid: before, bytes: await reader.readObject(before) };
      if (old) archive.addVersion(old.oid, old.bytes);
      if (!after) continue;
      const bytes = await reader.readObject(after);
      const earlier = old ? { ...old, ...measureSharedEnds(old.bytes, bytes) } : undefined;
      archive.addVersion(after, bytes, earlier);
      if (oid === null) continue;
      if (bytes.length <= MAX_LFS_POINTER_BYTES && LFS_POINTER.test(bytes.toString('latin1')))
        lfsPaths.add(path);
      // A character has at most 4 bytes, some of which may be in the shared ends.
      const added = earlier
        ? bytes.subarray(Math.max(earlier.prefix - 3, 0), bytes.length - earlier.suffix + 3)
        : bytes;
      if (!isAscii(added) && !bytes.includes(0) && hasDeceptiveCharacters(added))
        hiddenCharacterPaths.add(path);
      await scanner.scanContent({ oid, path }, bytes, earlier);
    }
  }

  // git resolves the files' deltas while the messages are inspected.
  const inspectMessages = requestMessages();
  const fileReads = await requestChanges(changes);
  await inspectMessages();
  await inspectChanges(fileReads);
  const readOids = new Set(changes.flatMap(({ change }) => listBlobOids(change)));
  const unreadChanges = overallChanges.flatMap((change) =>
    listBlobOids(change).every((oid) => readOids.has(oid)) ? [] : { oid: null, change },
  );
  await inspectChanges(await requestChanges(unreadChanges));
  const secrets = await scanner.listFindings();
  const isScanned = isRead && scanner.isComplete;
  return { summaries, tagMessages, archive, secrets, largeFiles, lfsPaths, hiddenCharacterPaths, isScanned };
}
