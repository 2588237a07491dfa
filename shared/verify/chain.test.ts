import { describe, expect, test } from 'vitest';
import { getMinuteTimestamp, createSignedChain, createIssuer } from '../testing/chains.ts';
import { getReferenceChainErrors } from '../testing/reference-schemas.ts';
import { readReferenceJson, referenceMissing } from '../testing/reference.ts';
import { verifyChain } from './chain.ts';

const issuer = createIssuer();
const { manifest } = issuer;
const OTHER_DIGEST = `sha256:${'a'.repeat(64)}`;

const listProblems = (chain, keys = manifest, options = {}) =>
  verifyChain(chain, keys, options).problems.map(({ code, path }) => `${code} ${path}`);
const overrideKey = (change) => ({ ...manifest, keys: [{ ...manifest.keys[0], ...change }] });

function* listLeafPaths(value, path: string[] = []): Generator<string[]> {
  if (typeof value !== 'object') yield path;
  else for (const [key, member] of Object.entries(value)) yield* listLeafPaths(member, [...path, key]);
}

describe.skipIf(referenceMissing)('other implementations', () => {
  test('the sample chain passes every step', () => {
    const result = verifyChain(
      readReferenceJson('sample-chain/chain.json'),
      readReferenceJson('sample-chain/keys.json'),
    );
    expect(result.steps.map(({ status }) => status)).toEqual(Array(7).fill('passed'));
    expect(result.ok).toBe(true);
  });

  test('the chains of these tests fit the profile’s schemas', () => {
    expect(getReferenceChainErrors(createSignedChain(issuer))).toEqual([]);
  });
});

test('a change to any value fails, but for the one time that the profile leaves unsigned', () => {
  const chain = createSignedChain(issuer);
  const unnoticed = [...listLeafPaths(chain)].filter((path) => {
    const copy = structuredClone(chain);
    const holder = path.slice(0, -1).reduce((value, key) => value[key], copy);
    const old = holder[path.at(-1)!];
    // The smallest change that keeps the form: one digit or letter.
    holder[path.at(-1)!] =
      typeof old === 'string'
        ? old.replace(/[\da-z](?=[^\da-z]*$)/, (last) => (last === '1' ? '2' : '1'))
        : typeof old === 'number'
          ? old + 1
          : !old;
    return verifyChain(copy, manifest).ok;
  });
  expect(unnoticed).toEqual([['receipt', 'signature', 'signed_at']]);
});

describe('a chain that the key holder really signed', () => {
  const SHARED = {
    workspace_id: ['grant', 'decision', 'receipt'],
    execution_id: ['decision', 'receipt'],
    grant_id: ['decision', 'receipt'],
    capability: ['grant', 'decision', 'policy', 'receipt'],
    target: ['grant', 'decision', 'receipt'],
    input_hash: ['grant', 'decision', 'receipt'],
    approval: ['decision'],
  };

  test.each(Object.entries(SHARED).flatMap(([field, parts]) => parts.map((part) => [part, field])))(
    'fails when %s.%s disagrees',
    (part, field) => {
      expect(listProblems(createSignedChain(issuer, { [part]: { [field]: OTHER_DIGEST } }))).toContain(
        `${field}_mismatch /${part}/${field}`,
      );
    },
  );

  const createAdmittedResult = (at) => ({ result: { admitted_at: at } });
  const authentication = {
    method: 'm',
    credential_id: 'c',
    verified_at: getMinuteTimestamp(5),
    proof_digest: OTHER_DIGEST,
  };

  test.each([
    ['not_approved /decision/outcome', { decision: { outcome: 'rejected' } }],
    ['grant_revoked /grant/revoked_at', { grant: { revoked_at: getMinuteTimestamp(1) } }],
    ['grant_overused /grant/execution_count', { grant: { execution_count: 2 } }],
    ['grant_exceeds_policy /grant/max_executions', { grant: { max_executions: 2 } }],
    ['decided_before_grant /grant/created_at', { grant: { created_at: getMinuteTimestamp(3) } }],
    ['executed_before_decision /decision/decided_at', { decision: { decided_at: getMinuteTimestamp(4) } }],
    ['executed_before_authentication /decision/authentication/verified_at', { decision: { authentication } }],
    ['grant_expired /receipt/result/admitted_at', { grant: { expires_at: getMinuteTimestamp(1) } }],
    [
      'decision_expired /receipt/completed_at',
      { receipt: { result: {}, completed_at: getMinuteTimestamp(8) } },
    ],
    [
      'completed_before_admission /receipt/result/admitted_at',
      { receipt: createAdmittedResult(getMinuteTimestamp(4)) },
    ],
    ['invalid_time /receipt/result/admitted_at', { receipt: createAdmittedResult('soon') }],
    ['target_mismatch /payload/to', { payload: { to: ['eve@other.example'] } }],
    ['target_mismatch /payload/to', { payload: { to: ['dana@client.example', 'eve@other.example'] } }],
    ['invalid_shape /grant/note', { grant: { note: 'more' } }],
    ['invalid_shape /grant/expires_at', { grant: { expires_at: '2027-02-30T09:00:00Z' } }],
    ['invalid_shape /grant/expires_at', { grant: { expires_at: '2027-03-01T10:00:00' } }],
  ])('fails with %s', (expectedProblem, changes) =>
    expect(listProblems(createSignedChain(issuer, changes))).toEqual([expectedProblem]),
  );

  test.each([
    [
      'completes after expiry, having been admitted in time',
      { receipt: { completed_at: getMinuteTimestamp(600) } },
    ],
    ['writes a time with an offset', { grant: { expires_at: '2027-03-01T04:10:00-05:00' } }],
    ['names its recipient in a header', { payload: { to: '"Okafor, Dana" <Dana@client.example>' } }],
  ])('passes when it %s', (_, changes) =>
    expect(listProblems(createSignedChain(issuer, changes))).toEqual([]),
  );
});

describe('keys', () => {
  const chain = createSignedChain(issuer);
  const listBothKeyProblems = (code: string) => [
    `${code} /decision/signature/key_id`,
    `${code} /receipt/signature/key_id`,
  ];

  test.each([
    [[], { status: 'retired', retired_at: getMinuteTimestamp(4) }],
    [['key_retired /receipt/signature/key_id'], { status: 'retired', retired_at: getMinuteTimestamp(2) }],
    [listBothKeyProblems('key_retired'), { status: 'retired' }],
    [listBothKeyProblems('key_not_yet_valid'), { created_at: getMinuteTimestamp(4) }],
    [listBothKeyProblems('key_revoked'), { status: 'revoked', revoked_at: getMinuteTimestamp(1) }],
    [listBothKeyProblems('key_revoked'), { status: 'revoked', revoked_at: '' }],
    [listBothKeyProblems('key_revoked'), { revoked_at: getMinuteTimestamp(1) }],
    [listBothKeyProblems('unusable_key'), { public_key_base64: 'AAAA' }],
  ])('give %j for %j', (expected, change) =>
    expect(listProblems(chain, overrideKey(change))).toEqual(expected),
  );

  test('a key revoked later is accepted only when the custody log covers the chain', () => {
    const revoked = overrideKey({ status: 'revoked', revoked_at: getMinuteTimestamp(30) });
    expect(listProblems(chain, revoked)).toEqual(listBothKeyProblems('key_revoked'));
    expect(listProblems(chain, revoked, { logged: true })).toEqual([]);
  });

  test('signed_at cannot move a signature into a key’s validity period', () => {
    const backdated = structuredClone(chain);
    backdated.receipt.signature.signed_at = getMinuteTimestamp(0);
    expect(
      listProblems(backdated, overrideKey({ status: 'retired', retired_at: getMinuteTimestamp(2) })),
    ).toHaveLength(1);
  });

  test('another workspace’s key is not valid for this one', () => {
    const other = createIssuer();
    expect(listProblems(chain, other.manifest)).toEqual(listBothKeyProblems('unknown_key'));
    expect(
      listProblems(createSignedChain({ ...other, manifest }), { ...manifest, keys: other.manifest.keys }),
    ).toEqual(listBothKeyProblems('foreign_key'));
    expect(listProblems(chain, { ...manifest, workspace_id: other.manifest.workspace_id })).toEqual(
      listBothKeyProblems('foreign_key'),
    );
  });

  test('a key that is listed twice is not used, and its signatures are not reported as valid', () => {
    const { steps } = verifyChain(chain, { ...manifest, keys: [...manifest.keys, ...manifest.keys] });
    expect(steps.slice(-2).map(({ status }) => status)).toEqual(['skipped', 'failed']);
  });
});
