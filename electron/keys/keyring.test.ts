import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { findCheckpointSigner, parseCheckpoint } from '../../shared/custody/checkpoint.ts';
import { successionSchema } from '../../shared/custody/succession.ts';
import { keyManifestSchema } from '../../shared/protocol/objects.ts';
import { reopenVault } from '../custody/testing/tamper.ts';
import { openTestVault, type TestVault } from '../custody/testing/vault.ts';
import { IDENTITY_FILE } from './identity.ts';
import { isSignedByKey } from './keyring.ts';
import { MemoryKeychain } from './testing/memory-keychain.ts';

const getKeyStatuses = (vault: TestVault) => vault.signer.getManifest().keys.map(({ status }) => status);
const getIdentityPath = (vault: TestVault) => join(vault.home, IDENTITY_FILE);

async function openFreshVault() {
  const keychain = new MemoryKeychain();
  return { keychain, vault: await openTestVault({ keychain }) };
}

describe('signing', () => {
  test('accepts only what this workspace signed, unchanged', async () => {
    const [{ signer }, other] = [await openTestVault(), await openTestVault()];
    const signed = signer.sign({ amount: 1 });
    expect(signer.hasValidSignature(signed)).toBe(true);
    expect(signer.hasValidSignature({ ...signed, amount: 2 })).toBe(false);
    expect(signer.hasValidSignature(other.signer.sign({ amount: 1 }))).toBe(false);
  });
});

describe('rotation', () => {
  test('the old key vouches for the new, still verifies, and leaves the keychain', async () => {
    const { vault, keychain } = await openFreshVault();
    const [oldSeed] = vault.signer.getSecrets().seeds;
    const before = vault.signer.sign({ when: 'before' });
    vault.openConnection('mail').save('sam', 'secret');
    await vault.rotateKey();

    const again = await reopenVault(vault);
    const [retired, active] = keyManifestSchema.parse(again.signer.getManifest()).keys;
    const succession = successionSchema.parse(again.signer.listSuccessions()[0]);
    expect(retired).toMatchObject({ status: 'retired', retired_at: active.created_at });
    expect(succession.public_key_base64).toBe(active.public_key_base64);
    expect(isSignedByKey(succession, retired)).toBe(true);
    expect(again.signer.hasValidSignature(before)).toBe(true);
    expect(isSignedByKey(again.signer.sign({}), active)).toBe(true);
    expect(
      findCheckpointSigner(
        parseCheckpoint(again.custody.createCheckpoint().note),
        again.signer.getManifest(),
      ),
    ).toEqual(active);
    expect(again.custody.readSubjectEvents(active.key_id)).toMatchObject([{ type: 'key.rotated' }]);
    expect(again.openConnection('mail').get()?.secret).toBe('secret');
    expect([...keychain.entries.values()].join()).not.toContain(oldSeed);
  });

  test('a clock that was set back does not retire a key before its last signature', async () => {
    let time = Date.parse('2026-06-01T12:00:00Z');
    const vault = await openTestVault({ now: () => time });
    time += 60_000;
    vault.custody.appendEvent('action.completed', 'exec-1', {});
    time -= 3_600_000;
    vault.db.transaction(() => {
      for (let n = 0; n < 2000; n += 1) vault.custody.appendEvent('action.proposed', `exec-later-${n}`, {});
    });
    await vault.rotateKey();
    expect(vault.signer.getManifest().keys).toMatchObject([
      { status: 'retired', retired_at: '2026-06-01T12:01:00.000Z' },
      { status: 'active', created_at: '2026-06-01T11:01:00.000Z' },
    ]);
  });

  test.each([
    [0, ['active']],
    [1, ['retired', 'active']],
    [2, ['retired', 'active']],
  ])('a keychain that fails after %i writes leaves a workspace that opens', async (writes, expected) => {
    const { vault, keychain } = await openFreshVault();
    await vault.custody.flushHead();
    const set = keychain.set.bind(keychain);
    let made = 0;
    const failing = vi.spyOn(keychain, 'set').mockImplementation(async (name, value) => {
      if (!name.endsWith('/head') && made++ >= writes) throw new Error('locked');
      return set(name, value);
    });
    await expect(vault.rotateKey()).rejects.toThrow(writes === 0 ? 'locked' : 'The change was made');
    const signed = vault.signer.sign({});
    const again = await reopenVault(vault, () => failing.mockRestore());
    expect(getKeyStatuses(again)).toEqual(expected);
    expect(signed.signature.key_id).toBe(again.signer.sign({}).signature.key_id);
    expect(JSON.parse(keychain.entries.get(`${vault.signer.workspace_id}/keys`)!).seeds).toHaveLength(1);
  });

  test('no keychain entry outgrows the Windows limit', async () => {
    const { vault } = await openFreshVault();
    for (let count = 0; count < 12; count += 1) await vault.rotateKey();
    expect(getKeyStatuses(await reopenVault(vault))).toHaveLength(13);
  });
});

describe('revocation', () => {
  test('replaces an active key, and nothing that it signed counts any more', async () => {
    const { vault } = await openFreshVault();
    const signed = vault.signer.sign({});
    await vault.revokeKey(signed.signature.key_id);
    expect(getKeyStatuses(vault)).toEqual(['revoked', 'active']);
    expect(vault.signer.hasValidSignature(signed)).toBe(false);
    await expect(vault.revokeKey(signed.signature.key_id)).rejects.toMatchObject({ code: 'unknown_key' });
  });

  test('is not undone by putting an older workspace.json back', async () => {
    const { vault } = await openFreshVault();
    const signed = vault.signer.sign({});
    const older = readFileSync(getIdentityPath(vault));
    await vault.rotateKey();
    await vault.rotateKey();
    await vault.revokeKey(signed.signature.key_id);
    const again = await reopenVault(vault, () => writeFileSync(getIdentityPath(vault), older));
    expect(getKeyStatuses(again)).toEqual(['revoked', 'retired', 'active']);
    expect(again.signer.hasValidSignature(signed)).toBe(false);
  });
});

describe('the identity', () => {
  test('cannot be marked as practice, even if it is signed again with another key', async () => {
    const [{ vault }, forger] = [await openFreshVault(), await openTestVault()];
    const edited = { ...vault.signer.identity, practice: true };
    const resigned = forger.signer.sign({
      ...edited,
      first_public_key_base64: forger.signer.identity.first_public_key_base64,
    });
    for (const identity of [edited, resigned]) {
      const opening = reopenVault(vault, () =>
        writeFileSync(getIdentityPath(vault), JSON.stringify(identity)),
      );
      await expect(opening).rejects.toMatchObject({ code: 'damaged_workspace' });
    }
  });

  test('survives an editor that adds a byte-order mark and CRLF', async () => {
    const { vault } = await openFreshVault();
    const saved = `\ufeff${readFileSync(getIdentityPath(vault), 'utf8').replaceAll('\n', '\r\n')}`;
    const again = await reopenVault(vault, () => writeFileSync(getIdentityPath(vault), saved));
    expect(again.signer.getManifest()).toEqual(vault.signer.getManifest());
  });
});
