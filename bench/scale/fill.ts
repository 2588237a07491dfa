/**
 * `fill.ts HOME GATED_COUNT COUNT [exportable]`, in a process of its own that has the workspace's keychain in its
 * environment. The gate makes the first `GATED_COUNT` actions, and the rest are copies.
 */
import { openTestVault } from '../../electron/custody/testing/vault.ts';
import { createSystemKeychain } from '../../electron/keys/system-keychain.ts';
import { appendCopies } from './copies.ts';
import { fillHistory } from './history.ts';

const home = process.argv[2];
const [gatedCount, count] = [Number(process.argv[3]), Number(process.argv[4])];
const clock = { now: 0 };
const vault = await openTestVault({ home, keychain: createSystemKeychain(), now: () => clock.now });
// The key must be older than all that it signs.
for (const { key_id } of vault.signer.getManifest().keys) await vault.revokeKey(key_id);
const workspace = await fillHistory(vault, clock, gatedCount, count);
if (count > gatedCount)
  appendCopies(vault, clock, {
    storedCount: gatedCount,
    count,
    isExportable: process.argv[5] === 'exportable',
  });
await workspace.close();
