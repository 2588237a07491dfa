import type { StepUpProof } from '../../../shared/ipc/actions.ts';
import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { KeysView, workspaceChannels } from '../../../shared/ipc/workspace.ts';
import { computeKeyFingerprint } from '../../../shared/protocol/keys.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { formatIsoTimestamp } from '../../../shared/time.ts';
import type { Keyring } from '../../keys/keyring.ts';
import { OS_SESSION, type AuthenticationProof } from '../../policy/authentication.ts';
import { saveFile } from '../../../client/export/partial-files.ts';
import type { Host } from '../host.ts';

const BACKUP_FILES = { name: 'Countersign backup', extensions: ['countersign-backup'] };
const MANIFEST_FILES = { name: 'Key manifest', extensions: ['json'] };

function createKeysView(keyring: Keyring): KeysView {
  const keys = keyring.getManifest().keys.map((key) => ({
    key_id: key.key_id,
    fingerprint: computeKeyFingerprint(key.public_key_base64),
    status: key.status,
    created_at: key.created_at,
    ended_at: key.revoked_at ?? key.retired_at ?? null,
  }));
  return {
    workspace_id: keyring.workspace_id,
    key_store: keyring.identity.key_store,
    keys: keys.toReversed(),
  };
}

/** The lifecycle enforces step-up. It is also checked here, so that the prompt for it precedes the file dialog. */
async function authenticateUser(
  host: Host,
  proof: StepUpProof | undefined,
  operation: string,
): Promise<AuthenticationProof> {
  const { stepUp } = host.getWorkspace();
  const authentication = await stepUp.verifyProof(proof, operation, host.promptTouchId);
  stepUp.checkWorkspaceAccess(authentication, operation);
  return authentication;
}

export function createWorkspaceHandlers(host: Host): Handlers<typeof workspaceChannels> {
  const { lifecycle } = host;
  /** Paths come from dialogs, never from the window. */
  let chosenBackup: string | null = null;

  return {
    'workspace.state': () => lifecycle.getState(),
    'workspace.create': ({ passphrase }) => lifecycle.createWorkspace(passphrase),
    'workspace.retry': () => lifecycle.retryOpen(),
    'workspace.unlock': ({ passphrase }) => lifecycle.unlockWorkspace(passphrase),
    'workspace.changePassphrase': ({ current, passphrase }) =>
      lifecycle.changePassphrase(current, passphrase),
    'workspace.acknowledge': async (params) => {
      await lifecycle.getVault().custody.acknowledgeFindings();
      for (const id of params?.resume_agent_ids ?? []) host.getWorkspace().agents.setStatus(id, 'active');
    },
    'workspace.audit': () => lifecycle.getVault().custody.auditLog(),

    'workspace.keys': () => createKeysView(lifecycle.getVault().signer),
    'workspace.rotateKey': () => lifecycle.getVault().rotateKey(),
    'workspace.revokeKey': ({ key_id }) => lifecycle.getVault().revokeKey(key_id),
    'workspace.saveManifest': async () => {
      const { home, signer } = lifecycle.getVault();
      const path = await host.chooseSavePath(`${signer.workspace_id}-keys.json`, MANIFEST_FILES);
      if (path) await saveFile(home, path, [`${JSON.stringify(signer.getManifest(), null, 2)}\n`]);
      return path;
    },

    'workspace.backUp': async ({ passphrase, step_up }) => {
      const authentication = await authenticateUser(host, step_up, 'back up the workspace');
      const { signer, now } = lifecycle.getVault();
      const name = `${signer.workspace_id}-${formatIsoTimestamp(now()).slice(0, 10)}.countersign-backup`;
      const path = await host.chooseSavePath(name, BACKUP_FILES);
      if (path) await lifecycle.backUpWorkspace(path, passphrase, authentication);
      return path;
    },
    'workspace.lastBackup': async () =>
      (await import('../../workspace/backup.ts')).getBackupStatus(lifecycle.getVault()),
    'workspace.chooseBackup': async () => (chosenBackup = await host.chooseFile(BACKUP_FILES)),
    'workspace.restore': async ({ passphrase, step_up }) => {
      if (!chosenBackup) throw new Refusal('invalid_input', 'Choose a backup first.');
      const isOpen = lifecycle.getState().status === 'ready';
      const authentication = isOpen ? await authenticateUser(host, step_up, 'restore a backup') : OS_SESSION;
      await lifecycle.restoreWorkspace(chosenBackup, passphrase, authentication);
    },

    'workspace.anchors': () => lifecycle.getAnchors().getView(),
    'workspace.chooseAnchorFolder': async () => {
      const directory = await host.chooseDirectory();
      if (directory) await lifecycle.getAnchors().enableTarget('folder', directory);
    },
    'workspace.setAuthority': ({ url }) => lifecycle.getAnchors().enableTarget('authority', url),
    'workspace.stopAnchoring': ({ kind }) => lifecycle.getAnchors().disableTarget(kind),
    'workspace.anchorNow': () => lifecycle.getAnchors().anchorHead(),
  };
}
