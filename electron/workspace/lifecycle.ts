import type { WorkspaceState } from '../../shared/ipc/workspace.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Anchors } from '../custody/anchors.ts';
import type { OpenVault } from '../custody/open-vault.ts';
import { changeKeyFilePassphrase } from '../keys/change-passphrase.ts';
import { isPracticeHome } from '../keys/identity.ts';
import { createKeyFile, type KeyFile, unlockKeyFile } from '../keys/key-file.ts';
import { isKeychainRefusal, type Keychain } from '../keys/keychain.ts';
import type { KeyringEnvironment } from '../keys/keyring.ts';
import { RetryBackoff } from '../keys/retry-backoff.ts';
import { recordHome } from '../keys/secrets.ts';
import { createSystemKeychain } from '../keys/system-keychain.ts';
import { getErrorLogFields, type Log } from '../log.ts';
import { OS_SESSION } from '../policy/authentication.ts';
import {
  type OpenOptions,
  type ClosedStatus,
  toClosedStatus,
  createNotPracticeError,
  openWorkspaceDirectory,
} from './open-directory.ts';
import { startMaintenance, type MaintenanceScheduler } from './maintenance-scheduler.ts';
import { pauseAgentsAfterRollback } from './pause-agents.ts';
import { completeRestore, resumeRestore } from './restore-journal.ts';
import { removeTemporaryFiles } from './temporary-files.ts';
import { openWorkspace, type Workspace } from './workspace.ts';

export interface LifecycleOptions {
  readonly home: string;
  /** Make a practice workspace if there is none, and open no real one. */
  readonly practice: boolean;
  readonly keychain?: Keychain;
  readonly now?: () => number;
  readonly log: Log;
}

interface OpenState {
  readonly vault: OpenVault;
  readonly workspace: Workspace;
  readonly maintenance: MaintenanceScheduler;
}

/** The state machine that creates, unlocks, opens, restores and closes a workspace. */
export class Lifecycle {
  readonly #options: LifecycleOptions;
  readonly #systemEnvironment: KeyringEnvironment;
  readonly #listeners: (() => void)[] = [];
  readonly #backoff = new RetryBackoff();
  /** The status to report while no workspace is open. */
  #closed: ClosedStatus = { status: 'opening' };
  #open: OpenState | null = null;
  #practice: boolean;
  /** The key file, once its passphrase has been given. */
  #keyFile: KeyFile | null = null;
  #operationQueue: Promise<unknown> = Promise.resolve();
  #openCount = 0;
  #ended = false;

  constructor(options: LifecycleOptions) {
    this.#options = options;
    this.#practice = options.practice;
    this.#systemEnvironment = {
      home: options.home,
      keychain: options.keychain ?? createSystemKeychain(),
      now: options.now ?? (() => Date.now()),
    };
  }

  /** Reports failures through `getState`. It throws only if `practice` is set for a real workspace. */
  async start(): Promise<void> {
    const { home, practice } = this.#options;
    const practiceHome = isPracticeHome(home);
    if (practice && practiceHome === false) throw createNotPracticeError(home);
    this.#practice = practiceHome ?? practice;
    try {
      removeTemporaryFiles(home);
    } catch (error) {
      this.#options.log('workspace.cleanup_failed', getErrorLogFields(error));
    }
    await this.retryOpen();
  }

  getState(): WorkspaceState {
    const location = { home: this.#options.home, practice: this.#practice };
    if (!this.#open) return { ...location, ...this.#closed };
    const { findings, keychainProblem } = this.#open.vault.custody;
    return {
      ...location,
      status: 'ready',
      opening: this.#openCount,
      findings,
      keychain_problem: keychainProblem,
    };
  }

  /**
   * `listener` is called whenever `getState` may have changed. After a restore, `getWorkspace` returns a new instance.
   */
  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  getWorkspace(): Workspace {
    return this.#requireOpenState().workspace;
  }

  getVault(): OpenVault {
    return this.#requireOpenState().vault;
  }

  getAnchors(): Anchors {
    return this.#requireOpenState().maintenance.anchors;
  }

  /** Tries the keychain, or the damaged files, again. */
  retryOpen(): Promise<void> {
    return this.#enqueueOperation(() => this.#open?.vault.custody.flushHead() ?? this.#tryOpenWorkspace());
  }

  /** With a passphrase, the key is kept in a key file instead of the keychain. */
  createWorkspace(passphrase?: string): Promise<void> {
    return this.#enqueueOperation(async () => {
      if (this.#closed.status !== 'first_run') {
        throw new Refusal('not_first_run', 'This folder already has a workspace.');
      }
      if (passphrase !== undefined)
        this.#keyFile = await createKeyFile(this.#systemEnvironment.home, passphrase);
      await this.#tryOpenWorkspace(passphrase === undefined ? 'keychain' : 'passphrase');
    });
  }

  unlockWorkspace(passphrase: string): Promise<void> {
    return this.#enqueueOperation(async () => {
      if (this.#open) return;
      this.#keyFile = await unlockKeyFile(this.#systemEnvironment.home, passphrase);
      await this.#tryOpenWorkspace();
    });
  }

  changePassphrase(current: string, next: string): Promise<void> {
    return this.#enqueueOperation(async () => {
      const { home, signer, custody } = this.getVault();
      if (!this.#keyFile || signer.identity.key_store !== 'passphrase') {
        throw new Refusal(
          'invalid_input',
          'This workspace’s keys are in the keychain, so it has no passphrase.',
        );
      }
      await changeKeyFilePassphrase(home, this.#keyFile, current, next);
      custody.appendEvent('workspace.passphrase_changed', signer.workspace_id, {});
    });
  }

  backUpWorkspace(path: string, passphrase: string, authentication = OS_SESSION): Promise<void> {
    return this.#enqueueOperation(async () => {
      this.#open?.workspace.stepUp.checkWorkspaceAccess(authentication, 'back up the workspace');
      return (await import('./backup.ts')).backUpWorkspace(this.getVault(), path, passphrase);
    });
  }

  restoreWorkspace(path: string, passphrase: string, authentication = OS_SESSION): Promise<void> {
    return this.#enqueueOperation(async () => {
      this.#open?.workspace.stepUp.checkWorkspaceAccess(authentication, 'restore a backup');
      const { restoreBackup: restore } = await import('./restore.ts');
      const refused = this.#closed.status === 'first_run' && this.#closed.keychain_problem !== null;
      const machine = {
        ...this.#systemEnvironment,
        refused,
        open: this.#open?.vault.signer ?? null,
        keyFile: this.#keyFile,
      };
      const closeWorkspace = async (): Promise<void> => {
        await this.#closeWorkspace();
        // If a later step fails, the old key file must not be written over the restored one.
        this.#keyFile = null;
      };
      const request = { path, passphrase, practice: this.#practice, closeWorkspace };
      try {
        this.#keyFile = await restore(machine, request);
      } finally {
        if (!this.#open) await this.#tryOpenWorkspace();
      }
    });
  }

  close(): Promise<void> {
    this.#ended = true;
    this.#backoff.cancelRetry();
    return this.#closeWorkspace();
  }

  async #closeWorkspace(): Promise<void> {
    const open = this.#open;
    if (!open) return;
    this.#open = null;
    open.maintenance.stop();
    await open.workspace.close();
  }

  #requireOpenState(): OpenState {
    if (this.#open) return this.#open;
    throw new Refusal(
      'locked',
      'The workspace is not open, so nothing can run. The Countersign window says why.',
    );
  }

  /** Serialises operations, so that a double click or a timer cannot create or open two workspaces. */
  #enqueueOperation(work: () => Promise<void>): Promise<void> {
    const done = this.#operationQueue.then(() => (this.#ended ? undefined : work()));
    this.#operationQueue = done.catch(() => null);
    return done;
  }

  /** Opens the workspace if that needs no user input. A missing practice workspace is created without confirmation. */
  async #tryOpenWorkspace(
    create: OpenOptions['create'] = this.#options.practice ? 'keychain' : undefined,
  ): Promise<void> {
    const { practice, log } = this.#options;
    try {
      await resumeRestore(this.#systemEnvironment.home, this.#systemEnvironment.keychain);
      const result = await openWorkspaceDirectory({
        environment: this.#systemEnvironment,
        keyFile: this.#keyFile,
        practice,
        create,
        onMigrationProgress: (done, total) => this.#showMigration(done, total),
      });
      if ('status' in result) this.#closed = result;
      else await this.#activateWorkspace(result);
      this.#backoff.cancelRetry();
    } catch (error) {
      log('workspace.open_failed', getErrorLogFields(error));
      this.#closed = toClosedStatus(error);
      if (isKeychainRefusal(error)) this.#backoff.scheduleRetry(error, () => void this.retryOpen());
    }
    this.#notifyStateChange();
  }

  async #activateWorkspace(vault: OpenVault): Promise<void> {
    const { log } = this.#options;
    try {
      if (this.#ended) return;
      completeRestore(vault);
      const workspace = openWorkspace(vault, { log });
      pauseAgentsAfterRollback(workspace, vault.custody.findings);
      this.#open = { vault, workspace, maintenance: startMaintenance(vault, log) };
      this.#closed = { status: 'opening' };
      this.#openCount += 1;
      this.#practice = vault.practice;
      vault.onChange((kind) => kind === 'hold' && this.#notifyStateChange());
      // Only a restore reads it, so the window does not wait for it.
      if (vault.signer.identity.key_store === 'keychain') {
        recordHome(this.#systemEnvironment.keychain, vault.signer.workspace_id, vault.home).catch(
          (error: unknown) => log('workspace.home_unnoted', getErrorLogFields(error)),
        );
      }
    } finally {
      if (!this.#open) await vault.close();
    }
  }

  #showMigration(done: number, total: number): void {
    const percent = Math.floor((100 * done) / Math.max(total, 1));
    if (this.#closed.status === 'migrating' && this.#closed.percent === percent) return;
    this.#closed = { status: 'migrating', percent };
    for (const listener of this.#listeners) listener();
  }

  #notifyStateChange(): void {
    const state = this.getState();
    const causes = state.status === 'ready' ? state.findings.map(({ cause }) => cause).join() : '';
    this.#options.log('workspace.state', { status: state.status, ...(causes && { causes }) });
    for (const listener of this.#listeners) listener();
  }
}
