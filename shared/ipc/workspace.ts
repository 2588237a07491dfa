import * as z from 'zod';
import { PASSPHRASE_MIN_LENGTH } from '../passphrase.ts';
import { stepUpProofSchema } from './actions.ts';
import { defineChannel } from '../ipc-channel.ts';

/** One failed integrity check of the store. Findings block execution until the principal acknowledges them. */
export type IntegrityFinding = {
  readonly cause: 'rolled_back' | 'diverged' | 'edited' | 'records_altered' | 'head_missing' | 'restored';
  readonly message: string;
};

export type WorkspaceStatus =
  | { readonly status: 'opening' }
  /** With a problem, the keychain cannot be used, and a passphrase is the other way to protect the key. */
  | { readonly status: 'first_run'; readonly keychain_problem: string | null }
  | { readonly status: 'passphrase' }
  /** The database of an earlier release is being encrypted. */
  | { readonly status: 'migrating'; readonly percent: number }
  | { readonly status: 'locked' | 'damaged' | 'newer'; readonly message: string }
  | {
      readonly status: 'ready';
      /** Incremented when a restore replaces the open workspace, so that the window resets its state. */
      readonly opening: number;
      readonly findings: readonly IntegrityFinding[];
      /** The keychain stopped answering after the workspace opened. */
      readonly keychain_problem: string | null;
    };

export type WorkspaceState = WorkspaceStatus & { readonly home: string; readonly practice: boolean };

export type KeyView = {
  readonly key_id: string;
  readonly fingerprint: string;
  readonly status: 'active' | 'retired' | 'revoked';
  readonly created_at: string;
  readonly ended_at: string | null;
};

export type KeysView = {
  readonly workspace_id: string;
  readonly key_store: 'keychain' | 'passphrase';
  /** Newest first. */
  readonly keys: readonly KeyView[];
};

export type BackupStatus = {
  readonly created_at: string;
  /** The workspace was restored from this backup, and has made none since. */
  readonly restored: boolean;
  /** A key was rotated or revoked after the backup was made. */
  readonly keys_changed: boolean;
};

export type AuditReport = {
  readonly events: number;
  /** The number of breaks in the custody log, including acknowledged ones. */
  readonly faults: number;
};

export type AnchorKind = 'folder' | 'authority';

export type AnchorView = {
  readonly target: string;
  readonly last: { readonly size: number; readonly at: string } | null;
  /** Why the latest attempt failed. */
  readonly problem: string | null;
};

export type AnchorsView = Readonly<Record<AnchorKind, AnchorView | null>>;

const noParams = z.void();
const passphrase = z.string().max(1024);
const newPassphrase = passphrase.min(PASSPHRASE_MIN_LENGTH);

/** A channel that opens a dialog gives null when it is cancelled. */
export const workspaceChannels = {
  'workspace.state': defineChannel(noParams).withResult<WorkspaceState>(),
  /** With a passphrase the key goes in a key file, and without one in the keychain. */
  'workspace.create': defineChannel(z.strictObject({ passphrase: newPassphrase.optional() })).withResult(),
  'workspace.retry': defineChannel(noParams).withResult(),
  'workspace.unlock': defineChannel(z.strictObject({ passphrase })).withResult(),
  'workspace.changePassphrase': defineChannel(
    z.strictObject({ current: passphrase, passphrase: newPassphrase }),
  ).withResult(),
  'workspace.acknowledge': defineChannel(
    z.strictObject({ resume_agent_ids: z.array(z.string()) }).optional(),
  ).withResult(),
  'workspace.audit': defineChannel(noParams).withResult<AuditReport>(),
  'workspace.keys': defineChannel(noParams).withResult<KeysView>(),
  'workspace.saveManifest': defineChannel(noParams).withResult<string | null>(),
  'workspace.rotateKey': defineChannel(noParams).withResult(),
  'workspace.revokeKey': defineChannel(z.strictObject({ key_id: z.string() })).withResult(),
  'workspace.backUp': defineChannel(
    z.strictObject({ passphrase: newPassphrase, step_up: stepUpProofSchema.optional() }),
  ).withResult<string | null>(),
  'workspace.lastBackup': defineChannel(noParams).withResult<BackupStatus | null>(),
  'workspace.chooseBackup': defineChannel(noParams).withResult<string | null>(),
  /** Restores the backup that was last chosen. */
  'workspace.restore': defineChannel(
    z.strictObject({ passphrase, step_up: stepUpProofSchema.optional() }),
  ).withResult(),
  'workspace.anchors': defineChannel(noParams).withResult<AnchorsView>(),
  'workspace.chooseAnchorFolder': defineChannel(noParams).withResult(),
  'workspace.setAuthority': defineChannel(z.strictObject({ url: z.string().max(2048) })).withResult(),
  'workspace.stopAnchoring': defineChannel(
    z.strictObject({ kind: z.enum(['folder', 'authority']) }),
  ).withResult(),
  'workspace.anchorNow': defineChannel(noParams).withResult(),
};
