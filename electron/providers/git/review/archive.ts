/** Keeps the versions of pushed files for the viewer, each as a splice of an earlier version where possible. */
import { REVIEW_LIMITS } from '../../../../shared/providers/git/review.ts';

const BLOCK_BYTES = 4096;

/** The lengths of the prefix and the suffix that two versions share. They do not overlap. */
export interface SharedEnds {
  readonly prefix: number;
  readonly suffix: number;
}

/** The bytes at `offset` of the archive's content, between the shared ends of the version `base`, if there is one. */
type ArchiveEntry = readonly [
  offset: number,
  length: number,
  base?: string,
  prefix?: number,
  suffix?: number,
];
export type ArchiveIndex = Readonly<Record<string, ArchiveEntry>>;

/** Appends to the archive's content. */
export type WriteContent = (part: Buffer) => void;

/** Whole blocks are compared natively, and only the block that differs byte by byte. */
export function measureSharedEnds(before: Buffer, after: Buffer): SharedEnds {
  const isBlockEqual = (beforeStart: number, afterStart: number): boolean =>
    before.compare(after, afterStart, afterStart + BLOCK_BYTES, beforeStart, beforeStart + BLOCK_BYTES) === 0;
  const maxPrefix = Math.min(before.length, after.length);
  let prefix = 0;
  while (prefix + BLOCK_BYTES <= maxPrefix && isBlockEqual(prefix, prefix)) prefix += BLOCK_BYTES;
  while (prefix < maxPrefix && before[prefix] === after[prefix]) prefix += 1;

  const maxSuffix = maxPrefix - prefix;
  let suffix = 0;
  while (
    suffix + BLOCK_BYTES <= maxSuffix &&
    isBlockEqual(before.length - suffix - BLOCK_BYTES, after.length - suffix - BLOCK_BYTES)
  )
    suffix += BLOCK_BYTES;
  while (suffix < maxSuffix && before[before.length - suffix - 1] === after[after.length - suffix - 1])
    suffix += 1;
  return { prefix, suffix };
}

export class ArchiveWriter {
  readonly index: Record<string, ArchiveEntry> = {};
  readonly #overallOids: ReadonlySet<string>;
  readonly #writeContent: WriteContent;
  readonly #remainingBytes = {
    overall: REVIEW_LIMITS.storedOverallBytes,
    intermediate: REVIEW_LIMITS.storedIntermediateBytes,
  };
  #length = 0;

  /** `overallOids` are the sides of the overall diffs, which intermediate versions must not crowd out. */
  constructor(overallOids: ReadonlySet<string>, writeContent: WriteContent) {
    this.#writeContent = writeContent;
    this.#overallOids = overallOids;
  }

  hasVersion(oid: string): boolean {
    return Object.hasOwn(this.index, oid);
  }

  /** Does nothing if the version is past a limit. */
  addVersion(oid: string, bytes: Buffer, base?: SharedEnds & { readonly oid: string }): void {
    if (this.hasVersion(oid)) return;
    if (bytes.length > REVIEW_LIMITS.storedBinaryFileBytes && bytes.includes(0)) return;
    const splice = base && this.hasVersion(base.oid) ? base : undefined;
    const part = splice ? bytes.subarray(splice.prefix, bytes.length - splice.suffix) : bytes;
    const budget = this.#overallOids.has(oid) ? 'overall' : 'intermediate';
    if (part.length > this.#remainingBytes[budget]) return;
    this.#remainingBytes[budget] -= part.length;
    this.index[oid] = splice
      ? [this.#length, part.length, splice.oid, splice.prefix, splice.suffix]
      : [this.#length, part.length];
    this.#writeContent(part);
    this.#length += part.length;
  }
}

/** Null if the version was not stored. It copies each byte once, however long the chain of splices is. */
export function readVersion(index: ArchiveIndex, content: Uint8Array, oid: string): Uint8Array | null {
  const getSize = ([, length, , prefix = 0, suffix = 0]: ArchiveEntry): number => prefix + length + suffix;
  let entry = index[oid];
  if (!entry) return null;
  const bytes = new Uint8Array(getSize(entry));
  // Each range says that `start` to `end` of `entry`'s version belongs at `target` in `bytes`.
  let ranges = [{ start: 0, end: bytes.length, target: 0 }];
  while (entry && ranges.length > 0) {
    const [offset, length, baseOid = '', prefix = 0, suffix = 0]: ArchiveEntry = entry;
    const base: ArchiveEntry | undefined = index[baseOid];
    const suffixStart = prefix + length;
    const suffixShift = (base ? getSize(base) : 0) - suffix - suffixStart;
    ranges = ranges.flatMap(({ start, end, target }) => {
      const clip = (from: number, to: number, shift: number): typeof ranges => {
        const [low, high] = [Math.max(start, from), Math.min(end, to)];
        return low < high ? [{ start: low + shift, end: high + shift, target: target + low - start }] : [];
      };
      for (const stored of clip(prefix, suffixStart, offset - prefix))
        bytes.set(content.subarray(stored.start, stored.end), stored.target);
      return [...clip(0, prefix, 0), ...clip(suffixStart, Infinity, suffixShift)];
    });
    entry = base;
  }
  return bytes;
}
