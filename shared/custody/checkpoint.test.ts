import { createHash, createPublicKey, verify } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../refusal.ts';
import { createIssuer } from '../testing/chains.ts';
import { getFuzzParameters } from '../testing/fuzz.ts';
import { findCheckpointSigner, parseCheckpoint, signCheckpoint } from './checkpoint.ts';
import { hashLeaf } from './merkle.ts';

const issuer = createIssuer();
const { manifest } = issuer;
const root = Buffer.from(hashLeaf('root'));
const origin = `countersign/${manifest.workspace_id}`;
const note = signCheckpoint(manifest.workspace_id, { size: 120, root }, issuer);

test('is a C2SP signed note that can be checked without our code', () => {
  const [body, line] = note.split('\n\n');
  expect(body).toBe(`${origin}\n120\n${root.toString('base64')}`);
  const [dash, name, encoded] = line.split(' ');
  const signature = Buffer.from(encoded, 'base64');
  const keyId = createHash('sha256')
    .update(`${origin}\n\x01`)
    .update(issuer.publicKey)
    .digest()
    .subarray(0, 4);
  const key = createPublicKey({
    key: Buffer.from(manifest.keys[0].public_key_base64, 'base64'),
    format: 'der',
    type: 'spki',
  });
  expect([dash, name, signature.subarray(0, 4)]).toEqual(['\u2014', origin, keyId]);
  expect(verify(null, Buffer.from(`${body}\n`), key, signature.subarray(4))).toBe(true);
});

test('ignores an unknown cosigner, and needs one known signature', () => {
  const witnessed = parseCheckpoint(`${note}— witness.example ${Buffer.alloc(68).toString('base64')}\n`);
  expect(findCheckpointSigner(witnessed, manifest)).toBe(manifest.keys[0]);
  expect(findCheckpointSigner(witnessed, createIssuer(manifest.workspace_id).manifest)).toBeNull();
  expect(findCheckpointSigner(witnessed, { ...manifest, workspace_id: 'wkspc-000000000000' })).toBeNull();
});

test('fuzz: no edited checkpoint verifies, and parsing throws only refusals', async () => {
  const edits = fc.tuple(
    fc.nat(note.length - 1),
    fc.nat(3),
    fc.string({ unit: fc.constantFrom(...'\n\r —+=0A9é'.split('')), maxLength: 2 }),
  );
  await fc.assert(
    fc.property(edits, ([at, removed, put]) => {
      const edited = note.slice(0, at) + put + note.slice(at + removed);
      fc.pre(edited !== note);
      try {
        return findCheckpointSigner(parseCheckpoint(edited), manifest) === null;
      } catch (error) {
        return error instanceof Refusal;
      }
    }),
    getFuzzParameters(1500, 9162),
  );
});
