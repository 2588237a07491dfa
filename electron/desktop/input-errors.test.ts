import { expect, test } from 'vitest';
import { channels } from '../../shared/ipc/contract.ts';
import { parseWindowParams } from './input-errors.ts';

const parseParams = (name, params) => () => parseWindowParams(channels[name].params, params);

test('an error names the label of the field and its value, and no parameter path', () => {
  const grants = { capabilities: [], repositories: ['acme/app', 'acme*'], audit: false };
  expect(parseParams('pairing.confirm', { id: 'a', name: 'Agent', grants })).toThrow(
    /^GitHub repositories: “acme\*” .*owner\/name/,
  );
});

test('an error gives the size and the limit, also inside a union', () => {
  const recipients = Array.from({ length: 501 }, (_, index) => `person${index}@example.org`);
  const capabilities = [{ capability: 'email.send.external', approval: 'each', bounds: { recipients } }];
  const request = { title: 'Mail', expires_at: '2030-01-01T00:00:00Z', capabilities };
  expect(parseParams('missions.review-draft', { agent_id: 'a', request })).toThrow(/^Recipients: .*501.*500/);
});

test('a secret is not repeated', () => {
  expect(parseParams('step-up.set-passphrase', { passphrase: 'hunter2' })).toThrow(
    /^Passphrase: this has 7 characters, and the minimum is 8\.$/,
  );
});
