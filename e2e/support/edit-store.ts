/** `edit-store.ts HOME SQL [PARAM...]` edits decrypted rows. Its environment must name the workspace's keychain. */
import { openTestVault } from '../../electron/custody/testing/vault.ts';
import { createSystemKeychain } from '../../electron/keys/system-keychain.ts';
import { editPlaintext } from '../../electron/store/testing/edit-plaintext.ts';

const [home, sql, ...params] = process.argv.slice(2);
const vault = await openTestVault({ home, keychain: createSystemKeychain() });
await vault.close();
editPlaintext(vault.db, sql, ...params);
