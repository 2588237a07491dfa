/** The Merkle tree of RFC 9162, section 2.1. Sizes may pass 32 bits, so there are no bitwise operators here. */
import { computeSha256 } from '#crypto';

/** The root of the complete subtree of `2 ** level` leaves that starts at leaf `index * 2 ** level`. */
export type NodeLookup = (level: number, index: number) => Uint8Array;

export interface TreeNode {
  readonly level: number;
  readonly index: number;
  readonly hash: Uint8Array;
}

export interface TreeHead {
  readonly size: number;
  readonly root: Uint8Array;
}

export const HASH_BYTES = 32;

export function hashLeaf(text: string): Uint8Array {
  return computeSha256(`\0${text}`);
}

const nodeBuffer = new Uint8Array(1 + 2 * HASH_BYTES).fill(1);

export function hashNode(left: Uint8Array, right: Uint8Array): Uint8Array {
  nodeBuffer.set(left, 1);
  nodeBuffer.set(right, 1 + HASH_BYTES);
  return computeSha256(nodeBuffer);
}

export function isSameHash(left: Uint8Array, right: Uint8Array): boolean {
  return left.length === right.length && left.every((byte, index) => byte === right[index]);
}

/** The fewest complete subtrees that cover the leaves from `start` up to `end`, left to right. */
export function listSubtrees(start: number, end: number): { level: number; index: number }[] {
  const subtrees = [];
  for (let offset = start; offset < end;) {
    let level = 0;
    while (offset % 2 ** (level + 1) === 0 && offset + 2 ** (level + 1) <= end) level += 1;
    subtrees.push({ level, index: offset / 2 ** level });
    offset += 2 ** level;
  }
  return subtrees;
}

function foldHashes(hashes: readonly Uint8Array[]): Uint8Array {
  return hashes.length === 0 ? computeSha256('') : hashes.reduceRight((right, left) => hashNode(left, right));
}

function hashRange(nodes: NodeLookup, start: number, end: number): Uint8Array {
  return foldHashes(listSubtrees(start, end).map(({ level, index }) => nodes(level, index)));
}

/** The root of the tree as it was with `size` leaves. */
export function computeRootAt(nodes: NodeLookup, size: number): Uint8Array {
  return hashRange(nodes, 0, size);
}

/** The right edge of a growing tree: all that is needed to add leaves and know the root. */
export class Frontier {
  #size = 0;
  #hashes: Uint8Array[] = [];

  /** Restores the frontier of a stored tree, reading one node for each set bit of `size`. */
  static fromNodes(nodes: NodeLookup, size: number): Frontier {
    const frontier = new Frontier();
    frontier.#size = size;
    frontier.#hashes = listSubtrees(0, size).map(({ level, index }) => nodes(level, index));
    return frontier;
  }

  get size(): number {
    return this.#size;
  }

  computeRoot(): Uint8Array {
    return foldHashes(this.#hashes);
  }

  clone(): Frontier {
    const copy = new Frontier();
    copy.#size = this.#size;
    copy.#hashes = [...this.#hashes];
    return copy;
  }

  /**
   * Adds a leaf, or the root of `2 ** level` leaves where the size is a multiple of that. Gives the nodes that
   * are now complete, from the one added upwards.
   */
  append(hash: Uint8Array, level = 0): TreeNode[] {
    let node = { level, index: this.#size / 2 ** level, hash };
    const completed = [node];
    while (node.index % 2 === 1) {
      const left = this.#hashes.pop() as Uint8Array;
      node = { level: node.level + 1, index: (node.index - 1) / 2, hash: hashNode(left, node.hash) };
      completed.push(node);
    }
    this.#hashes.push(node.hash);
    this.#size += 2 ** level;
    return completed;
  }
}

/** The size of the left subtree: the largest power of two below `size`. */
function getSplitPoint(size: number): number {
  let left = 1;
  while (left * 2 < size) left *= 2;
  return left;
}

/** The leaf range of a subtree that is adjacent to a path from the root. */
interface Sibling {
  readonly start: number;
  readonly end: number;
  readonly onLeft: boolean;
}

/** The siblings along the path from the root to `leaf`, lowest first. */
function getInclusionPath(leaf: number, size: number): Sibling[] {
  const siblings: Sibling[] = [];
  for (let start = 0, end = size; end - start > 1;) {
    const middle = start + getSplitPoint(end - start);
    const onLeft = leaf >= middle;
    siblings.push(onLeft ? { start, end: middle, onLeft } : { start: middle, end, onLeft });
    if (onLeft) start = middle;
    else end = middle;
  }
  return siblings.toReversed();
}

/** The largest subtree that ends where the older tree ends, and the siblings above it. */
function getConsistencyPath(oldSize: number, size: number): { start: number; siblings: Sibling[] } {
  const path = getInclusionPath(oldSize - 1, size);
  const inside = path.findIndex(({ onLeft }) => !onLeft);
  return { start: path[inside - 1]?.start ?? oldSize - 1, siblings: path.slice(inside) };
}

function hashRanges(nodes: NodeLookup, ranges: readonly { start: number; end: number }[]): Uint8Array[] {
  return ranges.map(({ start, end }) => hashRange(nodes, start, end));
}

function computeRootFromPath(
  hash: Uint8Array,
  siblings: readonly Sibling[],
  proof: readonly Uint8Array[],
): Uint8Array {
  return proof.reduce(
    (child, sibling, step) => (siblings[step]?.onLeft ? hashNode(sibling, child) : hashNode(child, sibling)),
    hash,
  );
}

function areValidHashes(hashes: readonly Uint8Array[]): boolean {
  return hashes.every((hash) => hash.length === HASH_BYTES);
}

export function createInclusionProof(nodes: NodeLookup, index: number, size: number): Uint8Array[] {
  return hashRanges(nodes, getInclusionPath(index, size));
}

export function verifyInclusion(
  leaf: Uint8Array,
  index: number,
  head: TreeHead,
  proof: readonly Uint8Array[],
): boolean {
  if (!(index >= 0 && index < head.size) || !areValidHashes([leaf, ...proof])) return false;
  const siblings = getInclusionPath(index, head.size);
  return (
    proof.length === siblings.length && isSameHash(computeRootFromPath(leaf, siblings, proof), head.root)
  );
}

/** Proves that the tree of `size` leaves only added to the tree of `oldSize`, which is at least 1. */
export function createConsistencyProof(nodes: NodeLookup, oldSize: number, size: number): Uint8Array[] {
  if (oldSize === size) return [];
  const { start, siblings } = getConsistencyPath(oldSize, size);
  // A subtree that starts at 0 is the older root, which the verifier has.
  return hashRanges(nodes, start === 0 ? siblings : [{ start, end: oldSize }, ...siblings]);
}

export function verifyConsistency(old: TreeHead, head: TreeHead, proof: readonly Uint8Array[]): boolean {
  if (old.size < 1 || old.size > head.size) return false;
  if (old.size === head.size) return proof.length === 0 && isSameHash(old.root, head.root);
  const { start, siblings } = getConsistencyPath(old.size, head.size);
  const [shared, ...rest] = start === 0 ? [old.root, ...proof] : proof;
  if (!shared || rest.length !== siblings.length || !areValidHashes([shared, ...rest])) return false;
  const before = rest.filter((_, step) => siblings[step]?.onLeft);
  return (
    isSameHash(foldHashes([...before.toReversed(), shared]), old.root) &&
    isSameHash(computeRootFromPath(shared, siblings, rest), head.root)
  );
}
