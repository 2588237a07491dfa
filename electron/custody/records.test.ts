import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { editClosedVault, reopenVault } from './testing/tamper.ts';
import { openTestVault } from './testing/vault.ts';

type Agent = { name: string; grants: string[] };

async function createVaultWithAgents() {
  const vault = await openTestVault();
  const agents = vault.openRecordSet<Agent>('agent');
  agents.put('b', { name: 'first', grants: ['read', 'write'] });
  agents.put('a', { name: 'second', grants: [] });
  return { vault, agents };
}

describe('records', () => {
  test('keep their values and first-written order across a restart', async () => {
    const { vault, agents } = await createVaultWithAgents();
    agents.put('c/with slash', { name: 'third', grants: [] });
    agents.put('b', { name: 'first', grants: ['read'] });
    agents.delete('a');
    const again = await reopenVault(vault);
    expect(again.openRecordSet('agent').all()).toEqual([
      { name: 'first', grants: ['read'] },
      { name: 'third', grants: [] },
    ]);
    expect(again.openRecordSet<Agent>('agent').get('c/with slash')?.name).toBe('third');
    expect(again.custody.getHoldReason()).toBeNull();
    expect(again.custody.readSubjectEvents('agent/a').map(({ type }) => type)).toEqual([
      'record.saved',
      'record.removed',
    ]);
  });

  test('follow a transaction that is rolled back, and notify no listener', async () => {
    const { vault, agents } = await createVaultWithAgents();
    const changes: string[] = [];
    vault.onChange((kind) => changes.push(kind));
    const before = agents.all();
    const runFailingTransaction = () =>
      vault.db.transaction(() => {
        agents.delete('b');
        agents.put('a', { name: 'renamed', grants: [] });
        agents.put('c', { name: 'third', grants: [] });
        throw new Error('no');
      });
    expect(runFailingTransaction).toThrow('no');
    expect(agents.all()).toEqual(before);
    expect(changes).toEqual([]);
    vault.openRecordSet('policy').put('x', 1);
    expect(changes).toEqual(['policy']);
    const again = await reopenVault(vault);
    expect(again.custody.getHoldReason()).toBeNull();
    expect(again.openRecordSet('agent').all()).toEqual(before);
  });

  test.each([
    ['edited', `UPDATE records SET value = '{"grants":["all"],"name":"first"}' WHERE name = 'agent/b'`],
    ['removed', `DELETE FROM records WHERE name = 'agent/b'`],
    [
      'put back to an older version',
      `UPDATE records SET value = '{"grants":["read","write"],"name":"first"}' WHERE name = 'agent/b'`,
    ],
    ['moved in the order', `UPDATE records SET position = 99 WHERE name = 'agent/b'`],
  ])('one that was %s is noticed and confers nothing, and the others stay', async (_, sql) => {
    const { vault, agents } = await createVaultWithAgents();
    agents.put('b', { name: 'first', grants: [] });
    const again = await editClosedVault(vault, sql);
    expect(again.openRecordSet('agent').all()).toEqual([{ name: 'second', grants: [] }]);
    expect(again.custody.findings).toEqual([
      { cause: 'records_altered', message: expect.stringMatching(/^1 setting .*\(agent\)/) },
    ]);
    await again.custody.acknowledgeFindings();
    const third = await reopenVault(again);
    expect(third.custody.getHoldReason()).toBeNull();
    expect(third.openRecordSet('agent').get('b')).toBeUndefined();
  });

  test('one that was added, or brought back after its removal, confers nothing', async () => {
    const { vault, agents } = await createVaultWithAgents();
    agents.delete('a');
    const again = await editClosedVault(
      vault,
      `INSERT INTO records VALUES (2, 'agent/a', '{"grants":[],"name":"second"}'), (50, 'agent/z', 'not JSON')`,
    );
    expect(
      again
        .openRecordSet<Agent>('agent')
        .all()
        .map(({ name }) => name),
    ).toEqual(['first']);
    expect(again.custody.getHoldReason()).toMatch(/^2 settings/);
  });

  test('an older version confers nothing even when the event of the newer one is removed too', async () => {
    const { vault, agents } = await createVaultWithAgents();
    agents.put('b', { name: 'first', grants: [] });
    for (let count = 0; count < 200; count += 1)
      vault.db.transaction(() => vault.custody.appendEvent('filler', 'x', {}));
    vault.openRecordSet('policy').put('later', true);
    const again = await editClosedVault(
      vault,
      `DELETE FROM custody_events WHERE seq = 3;
       UPDATE records SET value = '{"grants":["read","write"],"name":"first"}' WHERE name = 'agent/b'`,
    );
    expect(again.openRecordSet('agent').get('b')).toBeUndefined();
    expect(again.openRecordSet('policy').get('later')).toBe(true);
    expect(again.custody.getHoldReason()).not.toBeNull();
  });
});

describe('connections', () => {
  test('a 6,000-byte credential reads back after a restart, and is nowhere in the clear', async () => {
    const vault = await openTestVault();
    const secret = { token: 'correct-horse-'.repeat(429) };
    vault.openConnection('github').save('sam', secret);
    const saved = vault.openConnection('github').get();
    const again = await reopenVault(vault);
    expect(again.openConnection('github').get()).toEqual({
      account: 'sam',
      credential_id: saved?.credential_id,
      secret,
    });
    await again.close();
    expect(readFileSync(again.db.path).includes('correct-horse')).toBe(false);
  });

  test('a credential that does not read back is not connected', async () => {
    const vault = await openTestVault();
    vault.db.exec(`CREATE TEMP TRIGGER lose AFTER INSERT ON records BEGIN DELETE FROM records; END`);
    expect(() => vault.openConnection('mail').save('sam', 'secret')).toThrow(
      expect.objectContaining({ code: 'not_saved' }),
    );
    expect(vault.openConnection('mail').get()).toBeUndefined();
  });

  test('the credential id changes with the secret, and only then', async () => {
    const mail = (await openTestVault()).openConnection<string>('mail');
    const saveAndGetId = (secret: string) => (mail.save('sam', secret), mail.get()?.credential_id);
    const first = saveAndGetId('one');
    expect(saveAndGetId('one')).toBe(first);
    expect(saveAndGetId('two')).not.toBe(first);
    mail.remove();
    expect(mail.get()).toBeUndefined();
  });
});
