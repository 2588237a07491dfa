import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { digestJson } from '../../../shared/protocol/digest.ts';
import { createSignedChain, createIssuer } from '../../../shared/testing/chains.ts';
import {
  listReferenceFiles,
  readReferenceJson,
  referenceMissing,
  getReferencePath,
} from '../../../shared/testing/reference.ts';
import { getChainErrors, findProfileSchema } from '../../../shared/verify/conform.ts';
import { getSchemaErrors } from '../../../shared/verify/shape.ts';
import { runCli } from '../../testing/cli.ts';

const summariseErrors = (errors) => errors.map(({ keyword, path }) => `${keyword} ${path}`);

describe.skipIf(referenceMissing)('the profile’s fixtures', () => {
  test('all 11 valid objects conform', () => {
    const files = listReferenceFiles('mission-gate-0.2/fixtures/positive');
    expect(
      files.map((file) => getSchemaErrors(findProfileSchema(basename(file))!, readReferenceJson(file))),
    ).toEqual(Array(11).fill([]));
  });

  test('all 7 invalid objects fail with the keyword that they name', () => {
    const files = listReferenceFiles('mission-gate-0.2/fixtures/adversarial');
    expect(files).toHaveLength(7);
    for (const file of files) {
      const fixture = readReferenceJson(file);
      const [name] = basename(file).split('-');
      const keyword = fixture._expects_error ?? /rejected with (\w+)/.exec(fixture.note)![1];
      expect(getSchemaErrors(findProfileSchema(name)!, fixture[name])).toMatchObject([{ keyword }]);
    }
  });

  test('the command accepts the sample chain', async () => {
    const { code, stdout } = await runCli([
      'conform',
      '--chain',
      '--file',
      getReferencePath('sample-chain/chain.json'),
    ]);
    expect([code, JSON.parse(stdout)]).toEqual([0, { ok: true, errors: [] }]);
  });
});

const issuer = createIssuer();
const chain = createSignedChain(issuer);

test('schema errors have JSON Schema’s keywords and pointers', () => {
  const { grant_id: _, ...grant } = chain.grant;
  const wrong = {
    ...grant,
    workspace_id: '',
    lifetime: 'ever',
    max_executions: 0,
    execution_count: 0.5,
    created_at: 'now',
    revocable: null,
  };
  const value = JSON.parse(JSON.stringify(wrong).replace('{', '{"a/b":1,"__proto__":1,'));
  expect(
    summariseErrors(
      getSchemaErrors(findProfileSchema('https://schemas.gomission.io/mission-grant/v1.json')!, value),
    ),
  ).toEqual([
    'required ',
    'minLength /workspace_id',
    'enum /lifetime',
    'minimum /max_executions',
    'type /execution_count',
    'format /created_at',
    'type /revocable',
    'additionalProperties /a~1b',
    'additionalProperties /__proto__',
  ]);
});

test('chain errors have the checker’s keywords', () => {
  expect(summariseErrors(getChainErrors({ ...chain, payload: undefined }))).toEqual(['required /payload']);
  expect(
    summariseErrors(
      getChainErrors(
        createSignedChain(issuer, {
          grant: { target: 'x' },
          receipt: { execution_id: 'x', workspace_id: 'x' },
        }),
      ),
    ),
  ).toEqual([
    'cross_object_tenant /receipt/workspace_id',
    'cross_object_reference /receipt/execution_id',
    'target_mismatch /grant/target',
  ]);
  expect(summariseErrors(getChainErrors({ ...chain, payload: null }))).toEqual([
    ...['action', 'grant', 'decision', 'receipt'].map(
      (part) => `payload_commitment_mismatch /${part}/input_hash`,
    ),
    'digest_mismatch /receipt/digests/payload',
  ]);
});

test('a first-version decision conforms without naming the input', () => {
  const decision = { ...chain.decision, schema: 'mission-decision/v1', input_hash: undefined };
  const receipt = { ...chain.receipt, digests: { ...chain.receipt.digests, decision: digestJson(decision) } };
  expect(getChainErrors({ ...chain, decision, receipt })).toEqual([]);
});

test('the command reads standard input, and exits 0, 1 or 2', async () => {
  const [validResult, invalidResult, usageResult] = await Promise.all([
    runCli(['conform', '--schema', 'mission-execution-receipt/v2'], { input: JSON.stringify(chain.receipt) }),
    runCli(['conform', '--schema', 'grant'], { input: '{"a":1,"a":2}' }),
    runCli(['conform']),
  ]);
  expect([validResult.code, invalidResult.code, usageResult.code]).toEqual([0, 1, 2]);
  expect(JSON.parse(invalidResult.stdout)).toMatchObject({
    ok: false,
    errors: [{ path: '', keyword: 'fatal' }],
  });
});
