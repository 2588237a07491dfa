import { describe, expect, test } from 'vitest';
import { CAPABILITY_DESCRIPTORS } from '../../shared/providers/index.ts';
import * as sharedRegistry from '../../shared/providers/registry.ts';
import { startHarness } from '../workspace/testing/harness.ts';
import * as registry from './registry.ts';
import { describeContract, type ContractEntries } from './testing/contract.ts';

const ENTRIES_BY_PATH = import.meta.glob<ContractEntries>('./*/testing/contract-entries.ts', {
  eager: true,
  import: 'contractEntries',
});

test('the registries of the main process and of shared/ name the same providers', () => {
  expect(Object.keys(registry).toSorted()).toEqual(Object.keys(sharedRegistry).toSorted());
});

describe.each(Object.keys(registry))('the provider %s', (name) => {
  const entries = ENTRIES_BY_PATH[`./${name}/testing/contract-entries.ts`] ?? {};

  test('has a descriptor and a contract entry for each capability', async () => {
    const { workspace } = await startHarness();
    const ids = workspace.providers[name].listProviders().map(({ capability }) => capability.id);
    expect(CAPABILITY_DESCRIPTORS.map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
    expect(Object.keys(entries)).toEqual(expect.arrayContaining(ids));
    expect(Object.keys(entries)).not.toEqual([]);
  });

  describeContract(entries);
});
