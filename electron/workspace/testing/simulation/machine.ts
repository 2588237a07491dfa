import { openTestVault } from '../../../custody/testing/vault.ts';
import { MemoryKeychain } from '../../../keys/testing/memory-keychain.ts';
import { openWorkspace } from '../../workspace.ts';

export class Crash extends Error {}
export class DiskFull extends Error {}

/**
 * Simulates the host of the production workspace. There is a boundary before and after each commit, at which
 * `selectFault` may inject a crash or a write error.
 */
export class Machine {
  workspace;
  /** Replaced at each start, so that work left over from a crashed instance has no effect. */
  instance = { alive: false, diskFailed: false };
  boundaries = 0;
  crashes = 0;
  selectFault: (boundary: number) => 'crash' | 'disk_full' | null = () => null;
  readonly #keychain = new MemoryKeychain();
  readonly #options;

  constructor(options: { home: string; now: () => number; providersFor; onFault; onStart }) {
    this.#options = options;
  }

  async start() {
    while (!this.instance.alive) await this.#bootWorkspace();
  }

  kill() {
    if (!this.instance.alive) return;
    this.instance.alive = false;
    this.crashes += 1;
    this.db.close();
  }

  async #bootWorkspace() {
    const { home, now, providersFor, onFault, onStart } = this.#options;
    const instance = (this.instance = { alive: true, diskFailed: false });
    const keychain = {
      get: (name) => this.#keychain.get(name),
      set: async (name, value) => void (instance.alive && (await this.#keychain.set(name, value))),
    };
    const vault = await openTestVault({ home, now, keychain });
    this.db = vault.db;
    this.#watchCommits(vault.db);
    const providers = providersFor(instance, vault);
    const isExpectedError = (fields) => !instance.alive || instance.diskFailed || fields?.fault === 'Refusal';
    const log = (event, fields) => isExpectedError(fields) || onFault(`${event} ${JSON.stringify(fields)}`);
    try {
      this.workspace = openWorkspace(vault, {
        log,
        extensions: { listProviders: () => providers },
        timers: false,
      });
      onStart(this.workspace);
    } catch (error) {
      if (instance.alive && !(error instanceof DiskFull)) throw error;
      this.kill();
    }
  }

  #watchCommits(db) {
    const run = db.run.bind(db);
    db.run = (sql, ...params) => {
      if (sql !== 'COMMIT') return run(sql, ...params);
      this.#injectFault(true);
      const result = run(sql);
      this.#injectFault(false);
      return result;
    };
  }

  #injectFault(beforeCommit: boolean) {
    const fault = this.selectFault(this.boundaries++);
    if (fault === 'crash') {
      this.kill();
      throw new Crash();
    }
    if (fault === 'disk_full' && beforeCommit) {
      this.instance.diskFailed = true;
      throw new DiskFull();
    }
  }
}
