import { describe, expect, test } from 'vitest';
import { referenceMissing, readReferenceText } from '../testing/reference.ts';
import {
  createConsistencyProof,
  Frontier,
  createInclusionProof,
  hashLeaf,
  hashNode,
  computeRootAt,
  listSubtrees,
  verifyConsistency,
  verifyInclusion,
} from './merkle.ts';

describe.skipIf(referenceMissing)('the reference cases', () => {
  const decodeBytes = (text: string) => Buffer.from(text, 'base64');
  const verifiers = {
    inclusion: (one, proof) =>
      verifyInclusion(
        decodeBytes(one.leafHash),
        one.leafIdx,
        { size: one.treeSize, root: decodeBytes(one.root) },
        proof,
      ),
    consistency: (one, proof) =>
      verifyConsistency(
        { size: one.size1, root: decodeBytes(one.root1) },
        { size: one.size2, root: decodeBytes(one.root2) },
        proof,
      ),
  };

  test.each(Object.entries(verifiers))('all 98 of %s give their result', (kind, verify) => {
    const cases = readReferenceText(`merkle/${kind}.jsonl`)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(cases).toHaveLength(98);
    expect(cases.filter((one) => verify(one, (one.proof ?? []).map(decodeBytes)) === one.wantErr)).toEqual(
      [],
    );
  });
});

describe('every tree of up to 40 leaves', () => {
  const leaves = Array.from({ length: 40 }, (_, index) => hashLeaf(`leaf ${index}`));
  const stored = new Map<string, Uint8Array>();
  const grown = new Frontier();
  for (const leaf of leaves)
    for (const { level, index, hash } of grown.append(leaf)) stored.set(`${level}/${index}`, hash);
  const getNode = (level: number, index: number) => stored.get(`${level}/${index}`)!;
  const getHead = (size: number) => ({ size, root: computeRootAt(getNode, size) });
  const pairs = leaves.flatMap((_, last) =>
    leaves.slice(0, last + 1).map((_leaf, index) => [index, last + 1]),
  );
  const corruptProof = (proof: Uint8Array[]) => proof.map((_, step) => proof.with(step, hashLeaf('other')));

  function computeReferenceRoot(part: Uint8Array[]): Uint8Array {
    const left = 2 ** Math.ceil(Math.log2(part.length) - 1);
    return part.length === 1
      ? part[0]
      : hashNode(computeReferenceRoot(part.slice(0, left)), computeReferenceRoot(part.slice(left)));
  }

  test('has the root that RFC 9162 defines, however it is built', () => {
    expect(Buffer.from(new Frontier().computeRoot()).toString('hex')).toMatch(/^e3b0c442/);
    for (const [start, size] of pairs) {
      const tree = Frontier.fromNodes(getNode, start);
      for (const { level, index } of listSubtrees(start, size)) tree.append(getNode(level, index), level);
      expect({ size: tree.size, root: tree.computeRoot() }).toEqual({
        size,
        root: computeReferenceRoot(leaves.slice(0, size)),
      });
    }
  });

  test('proves each leaf, and no corrupted proof passes', () => {
    for (const [index, size] of pairs) {
      const proof = createInclusionProof(getNode, index, size);
      const isProofValid = (one: Uint8Array[]) => verifyInclusion(leaves[index], index, getHead(size), one);
      expect([isProofValid(proof), corruptProof(proof).some(isProofValid)]).toEqual([true, false]);
    }
  });

  test('proves each earlier head, and no corrupted proof passes', () => {
    for (const [index, size] of pairs) {
      const proof = createConsistencyProof(getNode, index + 1, size);
      const isProofValid = (one: Uint8Array[]) => verifyConsistency(getHead(index + 1), getHead(size), one);
      expect([isProofValid(proof), corruptProof(proof).some(isProofValid)]).toEqual([true, false]);
    }
  });
});
