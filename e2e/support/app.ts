import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { _electron, type ElectronApplication, type Page } from 'playwright';
import { resolveBuiltFile } from '../../client/built-file.ts';
import { resolveAnyElectron, createAppEnvironment, ROOT_FLAGS } from '../../client/launch/electron.ts';
import { NOOP_SERVICE, type Service } from '../../client/launch/service.ts';
import { runCli, type CliOptions } from '../../client/testing/cli.ts';
import { startKeychain } from '../../practice/keychain.ts';
import { openPractice, type Practice } from '../../practice/practice.ts';
import { waitUntilOpen } from '../../practice/probe.ts';
import type { Bridge, ChannelName, Params, Result } from '../../shared/ipc/contract.ts';
import { UncheckedRefusal } from '../../shared/refusal.ts';
import { createAgentApi } from './api.ts';
import { prepareMachine } from './machine.ts';

export interface AppOptions {
  /** Propose the sample requests. */
  samples?: boolean;
  /** If false, starts a real first run, with no fake services and no agent. */
  practice?: boolean;
  /** If false, simulates a first run on a machine with no keychain. */
  keychain?: boolean;
  /** Added to the app's environment. */
  env?: NodeJS.ProcessEnv;
  /** A workspace directory to use instead of a temporary one. It is not deleted. */
  home?: string;
  /** If false, prepares the workspace without launching the app; call `start` to launch it. */
  start?: boolean;
  /** The main bundle of another build, to launch instead of this tree's. */
  mainScript?: string;
}

const OPEN_TIMEOUT_MS = 60_000;
const NO_KEYCHAIN: Service = { ...NOOP_SERVICE, env: { DBUS_SESSION_BUS_ADDRESS: 'disabled:' } };
/** A virtual display has no GPU, and emulating one is slow. */
export const TEST_FLAGS = [...ROOT_FLAGS, '--disable-gpu'];

/** The app running on Electron, with its own keychain and fake services, which persist across restarts. */
export class App {
  electron!: ElectronApplication;
  page!: Page;
  mainScript: string | undefined;
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  readonly #practice: Practice | undefined;
  readonly #cleanUp: () => Promise<void>;
  #exited: Promise<unknown> | undefined;

  constructor(
    home: string,
    env: NodeJS.ProcessEnv,
    practice: Practice | undefined,
    cleanUp: () => Promise<void>,
  ) {
    this.home = home;
    this.env = env;
    this.#practice = practice;
    this.#cleanUp = cleanUp;
  }

  get #requiredPractice() {
    if (!this.#practice) throw new Error('This app was launched without a practice workspace');
    return this.#practice;
  }
  get practice() {
    return this.#requiredPractice.info;
  }
  get mail() {
    return this.#requiredPractice.mail;
  }
  get github() {
    return this.#requiredPractice.github;
  }
  get api() {
    return createAgentApi(this.practice);
  }
  get flags() {
    return [...TEST_FLAGS, `--home=${this.home}`, ...(this.#practice ? ['--practice'] : [])];
  }

  /** In a practice workspace, this waits until the workspace is open. */
  async start() {
    this.electron = await _electron.launch({
      executablePath: await resolveAnyElectron(),
      args: [this.mainScript ?? resolveBuiltFile('main/main.cjs'), ...this.flags],
      env: this.env as Record<string, string>,
      // By default, Playwright overrides the app's theme.
      colorScheme: null,
    });
    this.#exited = once(this.electron.process(), 'exit').then(() => (this.#exited = undefined));
    this.page = await this.electron.firstWindow();
    await this.page.waitForURL('app://**');
    if (this.#practice) await waitUntilOpen(this.home, AbortSignal.timeout(OPEN_TIMEOUT_MS));
  }

  async stop({ kill = false } = {}) {
    if (!this.#exited) return;
    if (kill) this.electron.process().kill('SIGKILL');
    else await this.electron.close();
    await this.#exited;
  }

  async restart(options: { kill?: boolean } = {}) {
    await this.stop(options);
    await this.start();
  }

  async close() {
    await this.stop({ kill: true });
    await this.#cleanUp();
  }

  /** Calls the main process as the page would. */
  async callChannel<Name extends ChannelName>(name: Name, params: Params<Name>): Promise<Result<Name>> {
    const reply = await this.page.evaluate(
      ([name, params]) =>
        (window as unknown as { countersign: Bridge }).countersign.call(name as ChannelName, params as never),
      [name, params] as [string, unknown],
    );
    if (!reply.ok) throw new UncheckedRefusal(reply.code, reply.message);
    return reply.value as Result<Name>;
  }

  runCli(args: readonly string[], options: CliOptions = {}) {
    const env = {
      COUNTERSIGN_HOME: this.home,
      COUNTERSIGN_TOKEN: this.#practice?.info.token,
      ...options.env,
    };
    return runCli(args, { ...options, env });
  }

  /** Stubs the file dialogs to return `path`, until the app restarts. */
  async stubFileDialogs(path: string) {
    await this.electron.evaluate(async ({ dialog }, path) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath: path });
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
    }, path);
  }
}

/** Retries, because the helper processes of a killed app keep writing briefly. */
export function removeTempDirectory(directory: string) {
  return rm(directory, { recursive: true, force: true, maxRetries: 10 });
}

function startTestKeychain(tempDirectory: string, isEnabled: boolean): Service | Promise<Service> {
  if (process.platform !== 'linux') return NOOP_SERVICE;
  return isEnabled ? startKeychain(join(tempDirectory, 'keychain')) : NO_KEYCHAIN;
}

export async function launchApp(options: AppOptions = {}): Promise<App> {
  const releaseMachine = await prepareMachine();
  const tempDirectory = mkdtempSync(join(tmpdir(), 'countersign-'));
  const home = options.home ?? join(tempDirectory, 'home');
  const practice =
    options.practice === false
      ? undefined
      : await openPractice(home, { ownKeychain: true, samples: options.samples });
  const services = practice ?? (await startTestKeychain(tempDirectory, options.keychain ?? true));
  const env = createAppEnvironment({
    XDG_CONFIG_HOME: join(tempDirectory, 'config'),
    ...services.env,
    ...options.env,
  });
  const app = new App(home, env, practice, async () => {
    await Promise.all([services.close(), releaseMachine()]);
    await removeTempDirectory(tempDirectory);
  });
  app.mainScript = options.mainScript;
  if (options.start === false) return app;
  try {
    await app.start();
    await practice?.announceReady();
    return app;
  } catch (error) {
    await app.close();
    throw error;
  }
}
